"""Mark a submission by running it in a scratch copy of the course, with the course's own checks."""

import ast
import shutil
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

from coursekit.errors import Refusal
from coursekit.grade.cells import Cell, key
from coursekit.grade.kernel import Kernel, KernelLost
from coursekit.grade.marks import CORRECT, MARK_FOR_VERDICT, NOT_ATTEMPTED, WRONG, Marks, as_saved
from coursekit.grade.shops import unseen_student, with_student
from coursekit.grade.submissions import Submission
from coursekit.grade.syllabus import Exercise
from coursekit.material import COURSE, listed, names_matching

MOST_RESTARTS = 3
NO_LONGER_RUNS = "11_your_own_data"  # in its older version
JUDGE = "__import__('coursekit.grade.judge', fromlist=['judge']).judge(get_ipython().user_ns, *{!r})"
type Step = Cell | Exercise


class Rerun:
    def __init__(
        self, submission: Submission, seconds: float, secret: str, cancelled: threading.Event
    ) -> None:
        self.submission, self.lesson, self.cancelled = submission, submission.lesson, cancelled
        self.deadline, self.cell_seconds = time.monotonic() + seconds, seconds / 2
        self.rules_file = COURSE / "notebooks" / "checks" / f"{self.lesson.rules}.py"
        self.student = unseen_student(submission, secret) if self.lesson.takes_a_student else ""
        self.found: dict[str, str] = {}
        self.diagnoses: dict[str, str] = {}
        self.failures: dict[str, str] = {}  # by the cell or check that failed
        self.fatal: dict[str, str] = {}  # likewise, for those that cost a kernel

    def marks(self) -> Marks:
        """Run the cells as sent. If they are reordered and that fails, run them in the lesson's order too."""
        if self.lesson.is_older and self.lesson.name == NO_LONGER_RUNS:
            marks = as_saved(self.submission)
            marks.notes.append("this version can no longer be run, so its marks are as saved")
            return marks
        if self.lesson.exercises and not self.rules_file.is_file():
            raise Refusal(f"{self.lesson.name} can't be rerun, since its checks aren't in notebooks/checks")
        self.run_to_the_end(self.submission.cells)
        restored = self.submission.in_lesson_order()
        if self.failures and restored != self.submission.cells:
            self.failures.clear()
            self.run_to_the_end(restored)

        marks = Marks(lesson=self.lesson.name, diagnoses=self.diagnoses, source="rerun", shop=self.student)
        marks.notes = self.submission.notes()
        makes_shop = [
            cell.definitions["shop"] for cell in self.submission.cells if "shop" in cell.definitions
        ]
        if self.student and not all("STUDENT" in statement for statement in makes_shop):
            marks.notes.append("`shop` is not made from STUDENT, so the work may be about another shop")
        problems = [*self.fatal.items(), *self.failures.items()]
        marks.notes += [f"{name} {problem}" for name, problem in problems[:5]]
        if unreached := [exercise.id for exercise in self.lesson.exercises if exercise.id not in self.found]:
            marks.notes.append(f"{', '.join(unreached)}: could not be checked")
        for exercise in self.lesson.exercises:
            marks.by_exercise[exercise.id] = self.found.get(exercise.id) or self.without_verdict(exercise)
        return marks

    def run_to_the_end(self, cells: list[Cell]) -> None:
        """When a step hangs or kills the kernel, start again without it, so that later answers count."""
        while len(self.fatal) <= MOST_RESTARTS and self.seconds_left() > 0 and self.unsettled():
            with (
                tempfile.TemporaryDirectory(prefix="course-grade-", ignore_cleanup_errors=True) as scratch,
                closing(Kernel(furnished(Path(scratch).resolve()), self.cancelled)) as kernel,
            ):
                if self.run_once(kernel, cells):
                    return

    def run_once(self, kernel: Kernel, cells: list[Cell]) -> bool:
        """Returns whether there is no point in another kernel."""
        try:
            kernel.run(f"STUDENT = {self.student!r}" if self.student else "", self.seconds_left())
        except KernelLost as loss:
            self.fatal["starting the kernel"] = str(loss)
            return True
        for step in self.steps(cells):
            name = self.name(step)
            if name in self.fatal or not self.unsettled():
                continue
            try:
                if isinstance(step, Cell):
                    source = with_student(step.source, self.student)
                    self.note(name, kernel.run(source, self.seconds_for_a_step()))
                elif self.found.get(step.id) != CORRECT:
                    self.judge(kernel, step)
            except KernelLost as loss:
                self.fatal[name] = str(loss)
                return False
        return True

    def steps(self, cells: list[Cell]) -> list[Step]:
        """Each exercise is checked wherever the student checks it, and again at the end."""
        steps: list[Step] = []
        for cell in (cell for cell in cells if cell.is_code):
            due = [exercise for exercise in self.lesson.exercises if exercise.id in cell.checks]
            is_only_a_check = any(cell.key == key(exercise.check) for exercise in due)
            steps += due if is_only_a_check else [cell, *due]
        return [*steps, *self.lesson.exercises]

    def judge(self, kernel: Kernel, exercise: Exercise) -> None:
        arguments = [str(kernel.scratch / "notebooks"), str(self.rules_file), exercise.check, self.student]
        reply = kernel.run("", self.seconds_for_a_step(), verdict=JUDGE.format(arguments))
        result = reply.get("user_expressions", {}).get("verdict", reply)
        self.note(self.name(exercise), result)
        state, _, diagnosis = ast.literal_eval(result.get("data", {}).get("text/plain", "''")).partition(". ")
        mark = MARK_FOR_VERDICT.get(state) or self.without_verdict(exercise)
        earlier = self.found.get(exercise.id, NOT_ATTEMPTED)
        self.found[exercise.id] = max(mark, earlier, key=[NOT_ATTEMPTED, WRONG, CORRECT].index)
        if diagnosis and mark == self.found[exercise.id] != NOT_ATTEMPTED:
            self.diagnoses[exercise.id] = diagnosis

    def note(self, name: str, reply: dict[str, object]) -> None:
        if reply.get("ename") == "StdinNotImplementedError":
            self.failures[name] = "asked for input()"
        elif reply["status"] != "ok":
            self.failures[name] = f"stopped with {str(reply.get('ename'))[:60]}"

    def name(self, step: Step) -> str:
        if isinstance(step, Exercise):
            return f"check {step.id}"
        return f"cell {self.submission.cells.index(step) + 1}"

    def without_verdict(self, exercise: Exercise) -> str:
        return WRONG if self.submission.attempted(exercise) else NOT_ATTEMPTED

    def unsettled(self) -> bool:
        return any(self.found.get(exercise.id) != CORRECT for exercise in self.lesson.exercises)

    def seconds_left(self) -> float:
        return 0 if self.cancelled.is_set() else self.deadline - time.monotonic()

    def seconds_for_a_step(self) -> float:
        return min(self.cell_seconds, self.seconds_left())


def furnished(scratch: Path) -> Path:
    """With the course's checks and listed tables, and none of the marker's own."""
    (scratch / "home").mkdir()
    for name in {*listed(COURSE), *names_matching(COURSE, "notebooks/checks/*.py")}:
        if (COURSE / name).is_file() and not name.endswith(".ipynb"):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(COURSE / name, scratch / name)
    return scratch
