// The views that list a folder's files, its functions, and its untested code.

import { RISK_HINT, unitColumns } from "./columns.js";
import { card, plain } from "./dom.js";
import { ownersOf } from "./owners.js";
import { filter, longTable } from "./table.js";
import { counted, percent, sum } from "./wording.js";

const SORT_TITLES = { risk: "Risk", density: "Per 1,000 lines", untested: "Untested fixes" };
const PLANNED_FUNCTIONS = 10;

/** @param {Context} context */
export function listedFiles({ folder }) {
  return folder.all.filter((unit) => unit.isListed);
}

/** @param {Context} context @param {number} [most] */
export function listedFunctions({ report, folder }, most = Infinity) {
  const found = [];
  for (const unit of report.functions) {
    if (unit.isListed && unit.file.path.startsWith(folder.path) && found.push(unit) >= most) break;
  }
  return found;
}

/** @param {Context} context */
export function filesView(context) {
  return ranking(context, "File", listedFiles(context));
}

/** @param {Context} context */
export function functionsView(context) {
  return ranking(context, "Function", listedFunctions(context));
}

/** @param {Context} context @param {string} noun @param {Unit[]} units */
function ranking({ report, state, folder }, noun, units) {
  const files = folder.all.map((unit) => unit.file);
  const rows = units.filter(
    ({ file }) =>
      (!state.owner || ownersOf(file).includes(state.owner)) && (!state.class || file.purpose === state.class),
  );
  const { name, risk, expected, density, lines, fixes, untested, why } = unitColumns(report, noun);
  const columns = [name, risk, expected, density, lines];
  if (report.hasHistory) columns.push(fixes);
  if (report.hasCoverage) columns.push(untested);
  const filters = [
    filter("Owner", "owner", files.some((file) => file.owners.length) ? files.flatMap(ownersOf) : [], state),
    filter(
      "Class",
      "class",
      files.map((file) => file.purpose),
      state,
    ),
  ];
  return card(
    "ranking",
    counted(rows.length, noun.toLowerCase()),
    plain("div.card-top", plain("p.faint", `Risk is ${RISK_HINT.toLowerCase()}.`), plain("div", filters)),
    rows.length
      ? longTable([...columns, why], rows, state, SORT_TITLES[report.sort], report.top)
      : plain("p", "There is none here."),
  );
}

/** @param {Context} context */
export function untestedView(context) {
  const { report, state, folder } = context;
  const measured = folder.all.filter((file) => file.measured !== null);
  const total = sum(measured, (file) => file.untested);
  const rows = listedFunctions(context).filter((unit) => unit.untested > 0);
  const first = rows.toSorted((one, other) => other.untested - one.untested).slice(0, PLANNED_FUNCTIONS);
  const sentences = [
    `The coverage reports speak of ${counted(measured.length, "file")} here, out of ${folder.all.length}.`,
    total > 0 &&
      `${percent(total / sum(measured, (file) => file.expected))} of the fixes expected in them are on ` +
        `${counted(
          sum(measured, (file) => file.uncovered),
          "line",
        )} that no test runs.`,
    first.length > 0 &&
      `Covering the ${counted(
        sum(first, (unit) => unit.uncovered),
        "line",
      )} of the ` +
        `${counted(first.length, "function")} with the most would put tests on ` +
        `${percent(Math.min(sum(first, (unit) => unit.untested) / total, 1))} of those fixes.`,
  ];
  const { name, untested, uncovered, risk, why } = unitColumns(report, "Function");
  return card(
    "ranking",
    "Untested code",
    plain("p", sentences.filter(Boolean).join(" ")),
    rows.length > 0 && longTable([name, untested, uncovered, risk, why], rows, state, untested.title, report.top),
    report.coverage.map((line) => plain("p.faint", `${line}.`)),
  );
}
