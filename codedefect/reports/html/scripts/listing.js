// A file's source, with each line's heat, past fixes and coverage.

import { sourceNote } from "./about.js";
import { loadListing } from "./data.js";
import { element, fill, plain } from "./dom.js";
import { highlighted } from "./highlight.js";

const STEPS_PER_HALVING = 3;
const LINE_HEIGHT = 20;
/** Lines are drawn in blocks, as they come near the view. Unless the file is long, the rest follow, so that the
 * browser's own search finds them. */
const [BLOCK_LINES, LONG_FILE, PAUSE] = [100, 3000, 50];

/** @param {Report} report @param {Unit} unit @param {[number, number]} [marked] the lines to show, if not the hottest */
export function listingCard(report, unit, marked) {
  const box = element("section.card", { id: "source" });
  const loading = loadListing(unit.file);
  if (!loading) {
    const cause = report.withSource ? "This file's source is not in the page. " : "";
    const target = `${unit.file.path}${unit.number ? `:${unit.line}` : ""}`;
    box.classList.add("absent");
    fill(
      box,
      plain("h2", "Source"),
      plain("p", cause, sourceNote(report)),
      plain("p.faint", "In a checkout, ", plain("code", "codedefect explain"), " shows ", plain("code", target), "."),
    );
  }
  loading?.then((listing) => showListing(box, report, unit, listing, marked));
  return box;
}

/** @param {HTMLElement} box @param {Report} report @param {Unit} unit @param {Listing} listing
 * @param {[number, number]} [marked] */
function showListing(box, report, unit, listing, marked) {
  const lines = highlighted(listing.text, unit.file.language);
  const drawLine = lineDrawer(report, unit, listing, marked);
  const titles = ["Line", report.hasHistory && "Fixes", "Heat", unit.measured !== null && "Test"];
  const heads = plain(
    "div.line.heads",
    plain(
      "span.gutter",
      titles.map((title) => title && plain("span", title)),
    ),
  );
  const pane = element("div.pane", { tabindex: 0, role: "region", "aria-label": `Source of ${unit.file.path}` }, heads);
  pane.style.setProperty("--line-height", `${LINE_HEIGHT}px`);
  const hottest = listing.hottest[unit.number][0];
  /** @param {number} line */
  const show = (line) => pane.scrollTo(0, (line - 1) * LINE_HEIGHT - pane.clientHeight / 3);
  const key = [
    `Heat is a line's expected fixes, against the hottest in this ${unit.number ? "function" : "file"}.`,
    report.hasHistory && "Fixes is how many past fixes touched it.",
    listing.written.length > 0 && "+ marks the change's new code.",
    unit.measured !== null && "✗ means that no test runs it.",
  ];
  const button = element("button", { type: "button", click: () => show(hottest) }, `Hottest: line ${hottest}`);
  fill(
    box,
    plain("div.card-top", plain("h2", "Source"), button),
    plain("p.key.faint", key.filter(Boolean).join(" ")),
    pane,
  );

  const blocks = Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, number) => {
    const first = number * BLOCK_LINES;
    const own = lines.slice(first, first + BLOCK_LINES);
    const block = pane.appendChild(plain("div.block"));
    block.style.height = `${own.length * LINE_HEIGHT}px`;
    const draw = () => {
      if (!block.hasChildNodes()) block.append(...own.map((pieces, offset) => drawLine(first + offset + 1, pieces)));
    };
    if (Math.abs(first + BLOCK_LINES / 2 - (marked?.[0] ?? hottest)) <= BLOCK_LINES) draw();
    whenNear(block, pane, draw);
    return draw;
  });
  const drawRest = () => {
    blocks.shift()?.();
    if (blocks.length && pane.isConnected) setTimeout(drawRest, PAUSE);
  };
  if (lines.length <= LONG_FILE) setTimeout(drawRest, PAUSE);
  if (marked && marked[0] > lines.length) {
    pane.before(
      plain("p.message", `This version of the file has only ${lines.length} lines, and no line ${marked[0]}.`),
    );
  }
  show(marked?.[0] ?? hottest);
}

/** @param {Element} block @param {Element} root @param {() => void} draw */
function whenNear(block, root, draw) {
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      draw();
    },
    { root, rootMargin: "100%" },
  );
  watcher.observe(block);
}

/** @param {Report} report @param {Unit} unit @param {Listing} listing @param {[number, number]} [marked] */
function lineDrawer(report, unit, listing, marked) {
  const [fixes, untested, written] = [new Map(listing.fixes), new Set(listing.untested), new Set(listing.written)];
  const hottest = listing.hottest[unit.number];
  const own = listing.coldness.slice(unit.start - 1, unit.end).filter((steps) => steps >= 0);
  const least = own.reduce((one, other) => Math.min(one, other), Infinity);
  /** @param {number} line @param {import("./highlight.js").Piece[]} pieces */
  return (line, pieces) => {
    const isInside = !unit.number || (unit.start <= line && line <= unit.end);
    const coldness = listing.coldness[line - 1];
    const heat = plain("span.heat");
    if (isInside && coldness >= 0) {
      const share = Math.min(2 ** ((least - coldness) / STEPS_PER_HALVING), 1);
      heat.appendChild(plain("i")).style.width = `${100 * share}%`;
    }
    const looks = [
      "div.line",
      !isInside && "outside",
      written.has(line) && "written",
      hottest[0] <= line && line <= hottest[1] && "hottest",
      marked && marked[0] <= line && line <= marked[1] && "marked",
    ];
    const gutter = plain(
      "span.gutter",
      plain("span", String(line)),
      report.hasHistory && plain("span.count", String(fixes.get(line) ?? "")),
      heat,
      unit.measured !== null && plain("span.missed", untested.has(line) && "✗"),
    );
    const code = pieces.map(([text, look]) => (look ? plain(`span.${look}`, text) : text));
    return element(looks.filter(Boolean).join("."), { "data-line": line }, gutter, plain("code", code));
  };
}
