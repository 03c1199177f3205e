// The columns and cells that describe files, functions and folders.

import { inFolder, link, stateOf } from "./address.js";
import { breakable, pathLine, plain, withShortPaths } from "./dom.js";
import { amount, counted, percent, sum, whole } from "./wording.js";

export const RISK_HINT = "The chance of a bug fix within 12 months";
export const EXPECTED_HINT = "The bug fixes expected on its lines within 12 months";

/** @param {Unit} unit */
export function riskBadge(unit) {
  const badge = plain("span.risk", percent(unit.risk));
  badge.style.setProperty("--share", String(unit.risk));
  return badge;
}

/** @param {Unit} unit */
export function placeOf(unit) {
  return unit.number ? `${unit.file.path}:${unit.line}` : unit.file.path;
}

/** @param {Report} report @param {Unit} unit */
export function reasonsOf(report, unit) {
  return unit.reasons.map((number) => report.reasons[number]).join(", ");
}

/** A unit's name as a link, above where it is. @param {Unit} unit */
export function nameCell(unit) {
  const { path, name, purpose } = unit.file;
  const where = unit.number ? placeOf(unit) : path.slice(0, -name.length);
  return [
    link(stateOf(unit), breakable(unit.name)),
    !unit.number && purpose && [" ", plain("span.tag", purpose)],
    where && pathLine(where),
  ];
}

/** @param {Unit} unit */
export function untestedLines({ measured, uncovered }) {
  return measured === null ? "unknown" : `${whole(uncovered)} of ${counted(measured, "line")}`;
}

/** @param {Report} report @param {string} noun @returns {Record<string, Column<Unit>>} */
export function unitColumns(report, noun) {
  return {
    name: { title: noun, cell: nameCell, value: (unit) => (unit.number ? unit.name : unit.file.path) },
    risk: { title: "Risk", hint: RISK_HINT, cell: riskBadge, value: (unit) => -unit.rank },
    expected: {
      title: "Expected fixes",
      hint: EXPECTED_HINT,
      cell: (unit) => amount(unit.expected),
      value: (unit) => unit.expected,
    },
    density: {
      title: "Per 1,000 lines",
      hint: "The expected fixes in 1,000 lines of such code",
      cell: (unit) => amount((1000 * unit.expected) / unit.lines),
      value: (unit) => unit.expected / unit.lines,
    },
    lines: { title: "Lines", cell: (unit) => whole(unit.lines), value: (unit) => unit.lines },
    fixes: {
      title: "Past fixes",
      hint: "In 3 years",
      cell: (unit) => whole(unit.fixes.length),
      value: (unit) => unit.fixes.length,
    },
    untested: {
      title: "Untested fixes",
      hint: "The expected fixes on lines that no test runs",
      cell: (unit) => (unit.measured === null ? "unknown" : amount(unit.untested)),
      value: (unit) => (unit.measured === null ? -1 : unit.untested),
    },
    uncovered: { title: "Untested", cell: untestedLines, value: (unit) => unit.uncovered },
    why: { title: "Why", cell: (unit) => plain("span.why", reasonsOf(report, unit)) },
  };
}

/** @typedef {{all: Unit[], lines: number, expected: number}} Group */

/** The sums of groups of files, such as folders or owners. @param {Context} context @returns {Column<Group>[]} */
export function sumColumns({ report, folder }) {
  /** @type {Column<Group>} */
  const untested = {
    title: "Untested fixes",
    isFigure: true,
    cell: ({ all }) =>
      all.some((file) => file.measured !== null) ? amount(sum(all, (file) => file.untested)) : "unknown",
  };
  return [
    { title: "Share", isFigure: true, cell: ({ expected }) => shareBar(expected / folder.expected) },
    { title: "Expected fixes", isFigure: true, cell: ({ expected }) => amount(expected) },
    ...(report.hasCoverage ? [untested] : []),
    { title: "Files", isFigure: true, cell: ({ all }) => whole(all.length) },
    { title: "Lines", isFigure: true, cell: ({ lines }) => whole(lines) },
    { title: "Riskiest file", cell: ({ all }) => link(stateOf(all[0]), breakable(all[0].name)) },
  ];
}

/** @param {number} share */
function shareBar(share) {
  const bar = plain("span.bar", plain("i"));
  bar.style.setProperty("--share", String(share));
  return [bar, percent(Math.min(share, 1))];
}

/** @param {Context} context @param {Folder} inner */
export function folderLink({ state, folder }, inner) {
  return link(inFolder(state, inner.path), breakable(withShortPaths(inner.path.slice(folder.path.length))));
}
