// The first view of a folder: its totals, the few places that matter, and the map.

import { link, stateOf } from "./address.js";
import { folderLink, placeOf, reasonsOf, riskBadge, sumColumns, unitColumns } from "./columns.js";
import { mainFolders } from "./data.js";
import { breakable, card, element, figures, fill, pathLine, plain, withShortPaths } from "./dom.js";
import { findingState, findingsIn } from "./findings.js";
import { mapCard } from "./map.js";
import { listedFiles, listedFunctions } from "./rankings.js";
import { table } from "./table.js";
import { amount, counted, percent, sum, whole } from "./wording.js";

const [FEW_PLACES, FEW_ROWS, MAX_FOLDERS] = [5, 10, 30];
const FRAME = 16; // milliseconds

/** @param {Context} context */
export function overview(context) {
  const { report, folder } = context;
  if (!folder.all.length)
    return card(
      "empty",
      "Nothing to show",
      report.summary.map((line) => plain("p", line)),
    );
  const sentences = report.review?.sentences ?? (folder.path ? [] : report.headline);
  return [
    plain(
      "div.lead",
      totals(context),
      sentences.length > 0 &&
        plain(
          "div.sentences",
          sentences.map((line) => plain("p", withFolderLinks(report, line))),
        ),
    ),
    plain("div.beside-map", startingPoints(context), mapCard(context)),
    belowTheMap(() => [riskiestFiles(context), subfolders(context)]),
  ];
}

/** The map is painted first, so that a zoom answers at once. Back needs the whole page, to scroll to where it was.
 * @param {() => Child} build */
function belowTheMap(build) {
  const holder = plain("div.stack");
  if (history.state?.scroll) fill(holder, build());
  else requestAnimationFrame(() => setTimeout(() => fill(holder, build()), FRAME));
  return holder;
}

/** @param {Report} report @param {string} sentence */
function withFolderLinks(report, sentence) {
  return sentence
    .split(/(\S+\/)(?=[ ,.](?: |$|and))/)
    .map((part) =>
      part && report.folderAt.has(part) ? link({ folder: part }, breakable(withShortPaths(part))) : part,
    );
}

/** @param {Context} context */
function totals(context) {
  const { report, folder } = context;
  const { expected } = folder;
  const measured = folder.all.filter((file) => file.measured !== null);
  const untested = sum(measured, (file) => file.untested) / sum(measured, (file) => file.expected);
  const findings = findingsIn(context).length;
  const ofAll = expected / (report.folderAt.get("")?.expected ?? 1);
  const isPartial = measured.length < folder.all.length;
  return figures([
    [`fixes expected in 12 months${report.review ? " in its files" : ""}`, amount(expected)],
    Boolean(folder.path) && ["of the whole scan's", percent(Math.min(ofAll, 1))],
    measured.length > 0 && [
      isPartial ? `untested, in ${counted(measured.length, "measured file")}` : "of them untested",
      link({ view: "untested", folder: folder.path }, percent(untested)),
    ],
    [`lines in ${counted(folder.all.length, "file")}`, whole(folder.lines)],
    [findings === 1 ? "finding" : "findings", link({ view: "findings", folder: folder.path }, whole(findings))],
  ]);
}

/** @param {Child} badge @param {Child} name @param {string} place @param {string} why */
function point(badge, name, place, why) {
  return plain("li", badge, plain("div", name, pathLine(place), plain("small.reason", withShortPaths(why))));
}

/** A change's spots or else the riskiest code, and then the first of the likely bugs. @param {Context} context */
function startingPoints(context) {
  const { report, folder } = context;
  const bugs = findingsIn(context).filter(({ rule }) => rule.isLikelyBug);
  const spots = spotPoints(context);
  const count = Math.min(report.top || FEW_PLACES, bugs.length ? FEW_PLACES - 2 : FEW_PLACES);
  const functions = listedFunctions(context, count);
  const riskiest = (functions.length ? functions : listedFiles(context).slice(0, count)).map((unit) =>
    point(riskBadge(unit), link(stateOf(unit), breakable(unit.name)), placeOf(unit), reasonsOf(report, unit)),
  );
  const meaning = spots.length ? "The lines of the change to read first." : "By the chance of a bug fix in 12 months.";
  return card(
    "start",
    "Start here",
    plain("p.faint", meaning),
    plain("ol.points", spots.length ? spots : riskiest),
    functions.length > 0 && plain("p", link({ view: "functions", folder: folder.path }, "All functions")),
    bugs.slice(0, 1).map((bug) => {
      const name = link(findingState(bug), breakable(bug.unit.name));
      const all = link({ view: "findings", folder: folder.path }, counted(bugs.length, "place"));
      return element(
        "div",
        { id: "suspects" },
        plain("h3", "Likely bugs in copied code"),
        plain("p.faint", all, " to check; many turn out to be fine."),
        plain(
          "ol.points",
          point(plain("span.risk", "check"), name, `${bug.unit.file.path}:${bug.lines[0]}`, bug.message),
        ),
      );
    }),
  );
}

/** @param {Context} context */
function spotPoints({ report, folder }) {
  const spots = (report.review?.spots ?? []).filter(({ file }) => report.files[file].path.startsWith(folder.path));
  return spots.slice(0, FEW_PLACES).map(({ file, line, name, reasons }) => {
    const { path, name: fileName } = report.files[file];
    const target = link({ file: path, line: String(line) }, breakable(name || fileName));
    return point(plain("span.risk", "read"), target, `${path}:${line}`, reasons.join(", "));
  });
}

/** @param {Context} context */
function riskiestFiles(context) {
  const { report, folder } = context;
  const files = listedFiles(context);
  const { name, risk, expected, lines, why } = unitColumns(report, "File");
  const columns = [name, risk, expected, lines, why];
  const all = link({ view: "files", folder: folder.path }, `All ${counted(files.length, "file")}`);
  const more = files.length > FEW_ROWS && plain("p.more", all);
  return (
    files.length > 0 &&
    card("files", "Riskiest files", table(columns, files.slice(0, Math.min(report.top || FEW_ROWS, FEW_ROWS))), more)
  );
}

/** @param {Context} context */
function subfolders(context) {
  const folders = mainFolders(context.folder);
  folders.sort((one, other) => other.expected - one.expected);
  /** @type {Column<Folder>[]} */
  const columns = [{ title: "Folder", cell: (inner) => folderLink(context, inner) }, ...sumColumns(context)];
  const rest = folders.length - MAX_FOLDERS;
  const more = rest > 0 && plain("p.more", `And ${counted(rest, "more folder")}, which the map and the search reach.`);
  return folders.length > 0 && card("folders", "Folders", table(columns, folders.slice(0, MAX_FOLDERS)), more);
}
