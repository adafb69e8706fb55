// Share each slide's blocks over as many sheets as they need. Text never shrinks past what the back row can read.
// It measures in the browser, with every hint and solution unfolded, before reveal.js starts.

// In pixels of a 1280 by 720 slide. A listing shrinks to SMALLEST to fit its longest line, and then wraps.
const SIZES = [{ text: 36, code: 28 }, { text: 33, code: 26 }, { text: 30, code: 24 }];
const SMALLEST = 23;
const FIGURE = { lowest: 380, highest: 600 };
// More than this is a wall, even where it would fit.
const MOST = { words: 80, lines: 16 };

async function fitSlides(withPlottingCode) {
  const images = [...document.images].map((image) => image.decode());
  await Promise.allSettled([...images, ...[...document.fonts].map((font) => font.load())]);
  const bench = document.body.appendChild(element("div", "sheet"));
  const sheetsOf = (blocks) => paginate(blocks.flatMap((block) => measure(block, bench)), bench);
  let topic = element("h2", "", document.title);
  for (const slide of document.querySelectorAll(".slides > section")) {
    const notes = slide.querySelector("aside.notes");
    const plotting = [...slide.querySelectorAll("[data-draws]")];
    const codeOf = new Map(plotting.map((code) => [figureAfter(code), code]));
    const shown = [...slide.children].filter((block) => block !== notes && !plotting.includes(block));
    const sections = [];
    for (const [own, ...blocks] of underHeadings(shown)) {
      const heading = own ?? topic;
      // An exercise's heading ends with its slide. Any other lasts until the next.
      if (!(own?.matches("h3, h4") && blocks.some((block) => block.matches("details, [data-stub]")))) topic = heading;
      for (const sheet of sheetsOf(blocks)) {
        const code = withPlottingCode ? sheet.parts.flatMap(({ block }) => codeOf.get(block) ?? []) : [];
        const [first, ...below] = [sheet, ...sheetsOf(code)].map((one) => frame(one, heading, notes));
        if (below.length) first.querySelector("footer").append(element("span", "", "↓ code"));
        sections.push(below.length ? holding(element("section"), first, ...below) : first);
      }
    }
    slide.replaceWith(...sections);
  }
  bench.remove();
}

function figureAfter(block) {
  return block.matches("figure") ? block : figureAfter(block.nextElementSibling);
}

// Runs of blocks, each led by its heading. The first has none, if the slide goes on from the one before.
function underHeadings(blocks) {
  const runs = [[null]];
  for (const block of blocks) block.matches("h1, h2, h3, h4") ? runs.push([block]) : runs.at(-1).push(block);
  return runs;
}

function frame(sheet, heading, notes) {
  const title = holding(element("h2", "topic"), ...heading.cloneNode(true).childNodes);
  title.style.fontSize = `${Math.max(30, Math.min(42, 2300 / title.textContent.length))}px`;
  const byline = document.getElementById("byline").content.cloneNode(true);
  return holding(element("section"), title, layOut(sheet), byline, notes.textContent && notes.cloneNode(true));
}

function holding(parent, ...children) {
  parent.append(...children);
  return parent;
}

function element(name, className = "", textContent = "") {
  return Object.assign(document.createElement(name), { className, textContent });
}

const within = (block, selector) => [block, ...block.querySelectorAll("*")].filter((e) => e.matches(selector));

// A block's height at each size. One that no sheet could hold comes back in pieces.
function measure(block, bench) {
  if (block.matches("figure")) {
    const image = block.firstElementChild;
    const atFullWidth = (bench.clientWidth * image.naturalHeight) / image.naturalWidth;
    const heights = SIZES.map(() => Math.min(FIGURE.lowest, atFullWidth));
    return [{ block, heights, words: 0, lines: 0, growth: Math.min(FIGURE.highest, atFullWidth) - heights[0] }];
  }
  bench.replaceChildren(block);
  const folds = within(block, "details");
  for (const fold of folds) fold.open = true;
  for (const wide of within(block, "pre, .table, .formula")) limitWidth(wide);
  const heights = SIZES.map((size) => (setSize(bench, size), block.offsetHeight + 1));
  const prose = within(block, "p, li:not(:has(p))").map((part) => part.textContent).join(" ");
  const words = prose.split(/\s+/).filter(Boolean).length, lines = within(block, ".code .line").length;
  const isTooMuch = heights.at(-1) > bench.clientHeight || words > MOST.words || lines > MOST.lines;
  const rest = isTooMuch && cutInTwo(block);
  for (const fold of folds) fold.open = false;
  if (rest) return [block, rest].flatMap((piece) => measure(piece, bench));
  return [{ block, heights, words, lines, growth: 0 }];
}

function setSize(sheet, size) {
  for (const [name, pixels] of Object.entries(size)) sheet.style.setProperty(`--${name}`, `${pixels}px`);
}

// Shrink a listing, table or formula until its widest line fits. Past the smallest size, it wraps.
function limitWidth(block) {
  const room = block.offsetWidth;
  const width = block.matches(".table:not(.output)") ? "min-content" : "max-content"; // prose may wrap
  let size = SIZES[0].text + 1;
  do {
    size -= 1;
    block.style.cssText = `width: ${width}; font-size: ${size}px`;
  } while (block.offsetWidth >= room && size > SMALLEST);
  block.classList.toggle("cramped", block.offsetWidth > room);
  block.style.cssText = "";
  const usual = block.matches("pre") ? "var(--code)" : block.matches(".table") ? "var(--code) * 1.15" : "1em";
  block.style.fontSize = `min(${size}px, ${usual})`;
}

// Move the second half of a block into a copy of it. A fold breaks between its parts, code at a blank line if one
// is near, and prose at a full stop.
function cutInTwo(block) {
  const { top, height } = block.getBoundingClientRect();
  const seams = [":is(details, blockquote) > :not(summary) + *", ".line + .line, li + li, tbody tr + tr"];
  const seam = seams.find((selector) => block.querySelector(selector));
  const cuts = seam ? block.querySelectorAll(seam) : markSentences(block);
  const badness = (cut) =>
    Math.abs(cut.getBoundingClientRect().top - top - height / 2) +
    (cut.matches(".line") && cut.previousSibling.textContent.trim() ? height / 5 : 0);
  const [cut] = [...cuts].sort((a, b) => badness(a) - badness(b));
  if (!cut) return null;
  const range = new Range();
  range.selectNodeContents(block);
  range.setStartBefore(cut);
  const rest = block.cloneNode(false);
  rest.append(range.extractContents());
  for (const [holder, head] of [["details", "summary"], ["table", "thead"]]) {
    const [continued] = within(rest, holder), original = within(block, head).at(-1);
    if (original && continued && !continued.querySelector(head)) continued.prepend(original.cloneNode(true));
  }
  rest.dataset.continues = "";
  if (rest.matches("ol")) rest.start = block.start + block.children.length;
  return rest;
}

// Put an empty element before each sentence but the first, and return those.
function markSentences(block) {
  block.querySelectorAll("wbr").forEach((mark) => mark.remove());
  block.normalize();
  for (const paragraph of within(block, "p, li")) {
    for (const text of [...paragraph.childNodes].filter((node) => node instanceof Text)) {
      const ends = [...text.data.matchAll(/[.?!] (?=[A-Z]|$)/g)].map((end) => end.index + 2);
      for (const end of ends.reverse()) {
        if (end < text.length || text.nextSibling) text.splitText(end).before(element("wbr"));
      }
    }
  }
  return block.querySelectorAll("wbr");
}

// How bad it is to end a sheet between two blocks. One more sheet costs 10.
function breakCost(before, after) {
  if (after.matches("figure")) return before.matches("figure") ? 0 : 8;
  if (after.matches(".output, [data-stub]") || before.matches("figure")) return 40;
  if (after.matches("[data-continues]")) return 0;
  if (before.matches(".output") || after.querySelector(".formula") || /:\s*$/.test(before.textContent)) return 8;
  return after.matches("details") && before.matches("details") ? 0 : 3;
}

// The ways to fill a sheet with these parts, and what each costs. Prose that would be parted from the figure or
// result that it reads can have a copy of that above it.
function fillings(parts, start, end) {
  const run = parts.slice(start, end);
  if (!start) return [[run, 0]];
  const subject = parts.slice(0, end).findLast(({ block }) => !block.matches("p, ul, ol"));
  if (run.includes(subject) || !subject?.block.matches("figure, .output")) {
    return [[run, breakCost(parts[start - 1].block, run[0].block)]];
  }
  const block = subject.block.cloneNode(true);
  Object.assign(block.dataset, { repeated: "", step: run[0].block.dataset.step });
  return [[run, 40], [[{ ...subject, block }, ...run], 8]];
}

// The cheapest run of sheets. Small text, a small figure and a nearly empty sheet all cost something.
function paginate(parts, bench) {
  const gap = parseFloat(getComputedStyle(bench).rowGap);
  const best = [{ cost: 0, sheets: [] }];
  for (let end = 1; end <= parts.length; end++) {
    for (let start = 0; start < end; start++) {
      if (parts.slice(start + 1, end).some(({ block }) => block.matches("[data-continues]"))) continue;
      for (const [run, opening] of fillings(parts, start, end)) {
        const total = (key) => run.reduce((sum, part) => sum + part[key], 0);
        if (run.length > 1 && (total("words") > MOST.words || total("lines") > MOST.lines)) continue;
        const growth = total("growth");
        SIZES.forEach((size, rank) => {
          const spare = run.reduce((room, part) => room - part.heights[rank] - gap, bench.clientHeight + gap);
          if (spare < 0 && (run.length > 1 || rank < SIZES.length - 1)) return;
          const grown = growth && Math.max(0, Math.min(1, spare / growth));
          const emptiness = Math.max(0, spare - growth) / bench.clientHeight;
          const cost = best[start].cost + 10 + opening + 2 * rank + (growth * (1 - grown)) / 25 + 8 * emptiness ** 2;
          if (cost >= best[end]?.cost) return;
          best[end] = { cost, sheets: [...best[start].sheets, { parts: run, size, rank, grown, emptiness }] };
        });
      }
    }
  }
  return best.at(-1).sheets;
}

function layOut({ parts, size, rank, grown, emptiness }) {
  const sheet = element("div", "sheet");
  setSize(sheet, size);
  if (emptiness > 0.1) sheet.style.paddingTop = `${Math.min(60, emptiness * 200)}px`;
  const firstStep = parts[0].block.dataset.step;
  for (const { block, heights, growth } of parts) {
    if (block.matches("figure")) block.style.height = `${heights[rank] + growth * grown}px`;
    if (block.dataset.step !== firstStep) {
      block.classList.add("fragment");
      block.classList.toggle("custom", block.matches("details")); // its label shows from the start
      block.dataset.fragmentIndex = block.dataset.step;
    }
    sheet.append(block);
  }
  return sheet;
}
