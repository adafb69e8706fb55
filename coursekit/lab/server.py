"""Start the server: on this computer only, with a token, at the first lesson."""

import os
import secrets
from pathlib import Path
from urllib.parse import quote

HOOKS = "coursekit.lab.hooks"


def open_lab(folder: Path, first_lesson: Path, arguments: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    opening_page = quote((folder / first_lesson).relative_to(folder).as_posix())
    given = {argument.partition("=")[0].lstrip("-").rpartition(".")[2] for argument in arguments}
    # Jupyter refuses an option given twice, so each default gives way to any spelling of it.
    defaults = {
        "--ServerApp.ip=127.0.0.1": {"ip", "sock"},
        "--ServerApp.allow_root=True": {"allow_root", "allow-root"},
        f"--ServerApp.root_dir={folder}": {"root_dir", "notebook_dir", "notebook-dir"},
        f"--LabApp.default_url=/lab/tree/{opening_page}": {"default_url"},
        f"--ServerApp.kernel_spec_manager_class={HOOKS}.CourseKernels": {"kernel_spec_manager_class"},
    }
    options = [option for option, spellings in defaults.items() if not spellings & given]
    # Otherwise a "python3" kernel that the user once installed from elsewhere could hide this one.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    # labconfig/, beside this file, wraps long lines of code, and turns off the pop-up with Jupyter's news.
    config_folders = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).parent)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config_folders))
    server = LabApp.initialize_server(argv=[*options, *arguments])
    server.contents_manager.register_pre_save_hook(f"{HOOKS}.replace_sliders")
    login = server.identity_provider
    if not login.auth_enabled and "token" not in given:  # an old config file turned it off
        login.token, login.token_generated = secrets.token_hex(24), True
    server.start()
