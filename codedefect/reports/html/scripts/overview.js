// The first view of a folder: its totals, the few places that matter, and the map.

import { link, stateOf } from "./address.js";
import { folderLink, placeOf, reasonsOf, riskBadge, sumColumns, unitColumns } from "./columns.js";
import { mainFolders } from "./data.js";
import { breakable, card, figures, pathLine, plain, withShortPaths } from "./dom.js";
import { findingState, findingsIn } from "./findings.js";
import { mapCard } from "./map.js";
import { listedFiles, listedFunctions } from "./rankings.js";
import { table } from "./table.js";
import { amount, counted, percent, sum, whole } from "./wording.js";

const [FEW_PLACES, FEW_BUGS, FEW_ROWS, MAX_FOLDERS] = [5, 2, 10, 30];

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
    riskiestFiles(context),
    subfolders(context),
  ];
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
  const where = measured.length < folder.all.length ? ", where measured" : "";
  return figures([
    [`fixes expected in 12 months${report.review ? " in its files" : ""}`, amount(expected)],
    Boolean(folder.path) && ["of the whole scan's", percent(Math.min(ofAll, 1))],
    measured.length > 0 && [
      `of them untested${where}`,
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

/** Likely bugs come first, and then a change's spots or the riskiest functions. @param {Context} context */
function startingPoints(context) {
  const { report, folder } = context;
  const bugs = findingsIn(context).filter(({ rule }) => rule.isLikelyBug);
  const points = bugs.slice(0, FEW_BUGS).map((bug) => {
    const name = link(findingState(bug), breakable(bug.unit.name));
    return point(plain("span.risk.bug", "bug?"), name, `${bug.unit.file.path}:${bug.lines[0]}`, bug.message);
  });
  for (const { file, line, name, reasons } of report.review?.spots ?? []) {
    const { path, name: fileName } = report.files[file];
    if (!path.startsWith(folder.path)) continue;
    const target = link({ file: path, line: String(line) }, breakable(name || fileName));
    points.push(point(plain("span.risk", "read"), target, `${path}:${line}`, reasons.join(", ")));
  }
  const functions = listedFunctions(context, FEW_PLACES);
  const hasSpots = Boolean(report.review?.spots.length);
  for (const unit of hasSpots ? [] : (functions.length ? functions : listedFiles(context)).slice(0, FEW_PLACES)) {
    points.push(
      point(riskBadge(unit), link(stateOf(unit), breakable(unit.name)), placeOf(unit), reasonsOf(report, unit)),
    );
  }
  const meaning = hasSpots ? "The lines of the change to read first." : "By the chance of a bug fix in 12 months.";
  return card(
    "start",
    "Start here",
    plain("p.faint", points.length ? meaning : "None of the listed code is in this folder."),
    plain("ol.points", points.slice(0, FEW_PLACES)),
    functions.length > 0 && plain("p.more", link({ view: "functions", folder: folder.path }, "All functions")),
  );
}

/** @param {Context} context */
function riskiestFiles(context) {
  const { report, folder } = context;
  const files = listedFiles(context);
  const { name, risk, expected, lines, why } = unitColumns(report, "File");
  const columns = [name, risk, expected, lines, why];
  const all = link({ view: "files", folder: folder.path }, `All ${counted(files.length, "file")}`);
  const more = files.length > FEW_ROWS && plain("p.more", all);
  return files.length > 0 && card("files", "Riskiest files", table(columns, files.slice(0, FEW_ROWS)), more);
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
