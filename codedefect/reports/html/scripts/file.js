// The view of one file, or of a function or finding in it.

import { link, stateOf } from "./address.js";
import { reasonsOf, riskBadge, untestedLines } from "./columns.js";
import { unitAt } from "./data.js";
import { breakable, card, element, figures, plain, withCode } from "./dom.js";
import { findingCard, findingState, levelTag } from "./findings.js";
import { listingCard } from "./listing.js";
import { authorsOf } from "./owners.js";
import { amount, counted, percent, whole } from "./wording.js";

const MAX_FUNCTIONS = 100;

/** @param {Context} context @param {ScannedFile} file */
export function fileView({ report, state }, file) {
  const line = Number(state.line);
  const named =
    file.units.find((unit) => stateOf(unit).function === state.function) ??
    file.units.find(({ name }) => name === state.function?.replace(/:\d+$/, "")); // as in a link to an older page
  const finding = file.findings.find(({ number }) => number + 1 === Number(state.finding));
  const unit = named ?? (line ? unitAt(file, line) : file.units[0]);
  /** @type {[number, number] | undefined} */
  const marked = line ? [line, line] : finding && suspectLines(finding);
  return [
    summary(report, unit),
    plain(
      "div.beside-source",
      listingCard(report, unit, marked),
      plain(
        "div.details",
        finding && findingCard(finding),
        functionsCard(file, unit),
        report.hasHistory && fixesCard(report, unit),
        findingsCard(unit, finding),
        report.hasHistory && authorsCard(report, unit),
      ),
    ),
  ];
}

/** A finding on a whole function or file marks only its first line. @param {Finding} finding @returns {[number, number]} */
function suspectLines({ lines, rule }) {
  return rule.isLikelyBug ? lines : [lines[0], lines[0]];
}

/** @param {Report} report @param {Unit} unit */
function summary(report, unit) {
  const { file } = unit;
  const among = unit.number ? counted(report.functions.length, "function") : counted(report.files.length, "file");
  const rank = report.review ? "Why" : `Rank ${whole(unit.rank)} of ${among}`;
  const owners = file.owners.map((owner) => plain("span.tag", link({ view: "files", owner }, owner)));
  return plain(
    "div.summary",
    plain(
      "div",
      element(
        "h2",
        { id: "unit" },
        breakable(unit.name),
        !unit.number && file.purpose && plain("span.tag", file.purpose),
        owners,
      ),
      plain("p", `${rank}: ${reasonsOf(report, unit)}.`),
    ),
    figures([
      ["risk in 12 months", percent(unit.risk)],
      ["expected fixes", amount(unit.expected)],
      ["lines", whole(unit.lines)],
      unit.number > 0 && unit.complexity !== null && ["complexity", whole(unit.complexity)],
      unit.measured !== null && ["untested", untestedLines(unit)],
    ]),
  );
}

/** A list that scrolls within its card, to its current item if it has one. Tab stops at one link, and arrows go on.
 * @param {string} label @param {Node[]} items */
function shortList(label, items) {
  const list = element("ol.short", { "aria-label": label }, items);
  const current = /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"));
  if (current) requestAnimationFrame(() => list.scrollTo(0, current.offsetTop - list.clientHeight / 2));
  const links = Array.from(list.querySelectorAll("a"));
  for (const each of links) each.tabIndex = each === (current?.querySelector("a") ?? links[0]) ? 0 : -1;
  list.addEventListener("keydown", (event) => {
    const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    const next = step && links[links.indexOf(/** @type {HTMLAnchorElement} */ (event.target)) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  if (!links.length) list.tabIndex = 0;
  return list;
}

/** @param {ScannedFile} file @param {Unit} chosen */
function functionsCard(file, chosen) {
  const functions = file.units.slice(1).sort((one, other) => one.rank - other.rank);
  const items = functions
    .filter((unit, number) => number < MAX_FUNCTIONS || unit === chosen)
    .map((unit) => {
      const name = link(stateOf(unit), breakable(unit.name));
      const attributes = { "aria-current": unit === chosen && "true" };
      return element("li", attributes, riskBadge(unit), name, plain("small", `line ${unit.line}`));
    });
  const rest = functions.length - items.length;
  if (rest) items.push(plain("li.faint", `And ${whole(rest)} more, which the search finds.`));
  return (
    functions.length > 0 &&
    card("functions", `${counted(functions.length, "function")} in this file`, shortList("Functions", items))
  );
}

/** @param {Report} report @param {Unit} unit */
function fixesCard(report, unit) {
  const fixes = unit.fixes.map((number) => report.fixes[number]).sort((one, other) => other[1].localeCompare(one[1]));
  const items = fixes.map(([commit, date, subject]) =>
    plain("li", plain("div", subject, plain("small.path", `${date} · ${commit}`))),
  );
  const title = `${fixes.length ? counted(fixes.length, "past fix") : "No past fix"} to this ${unit.number ? "function" : "file"} in 3 years`;
  return card("fixes", title, items.length > 0 && shortList("Past fixes", items));
}

/** @param {Unit} unit @param {Finding} [shown] */
function findingsCard(unit, shown) {
  const findings = unit.file.findings.filter((each) => each !== shown && (!unit.number || each.unit === unit));
  const items = findings.map((each) =>
    plain("li", levelTag(each.rule), link(findingState(each), breakable(each.message))),
  );
  return (
    items.length > 0 &&
    card("findings", counted(items.length, shown ? "other finding" : "finding"), shortList("Findings", items))
  );
}

/** @param {Report} report @param {Unit} unit */
function authorsCard(report, unit) {
  const known = unit.authors.length ? unit : unit.file.units[0];
  const items = authorsOf(report, known).map(({ name, commits, lastActive, isActive }) => {
    const activity = isActive ? "active" : `last active ${lastActive}`;
    return plain("li", plain("span", name), plain("small", `${counted(commits, "commit")}, ${activity}`));
  });
  const nobody =
    "No person's commit of the last 3 years counts for this file. `codedefect explain` looks further back.";
  const title = `Who knows this ${known.number ? "function" : "file"} best`;
  return card("authors", title, items.length ? plain("ol.short", items) : plain("p.faint", withCode(nobody)));
}
