// Who owns and who knows the code. People are listed by name, and never ranked.

import { link } from "./address.js";
import { sumColumns, unitColumns } from "./columns.js";
import { breakable, card, plain } from "./dom.js";
import { longTable, table } from "./table.js";
import { counted, sum } from "./wording.js";

const NO_OWNER = "(no owner)";
const NOTABLE_RISK = 0.25;

/** @param {ScannedFile} file */
export function ownersOf(file) {
  return file.owners.length ? file.owners : [NO_OWNER];
}

/** A unit's main authors, those with the most commits first. @param {Report} report @param {Unit} unit */
export function authorsOf(report, { authors }) {
  return Array.from({ length: authors.length / 2 }, (_, number) => {
    const [name, lastActive, isActive] = report.people[authors[2 * number]];
    return { name, lastActive, isActive, commits: authors[2 * number + 1] };
  });
}

/** @param {Context} context */
export function ownersView(context) {
  return [ownersCard(context), context.report.hasHistory && thinKnowledge(context)];
}

/** @param {Context} context */
function ownersCard(context) {
  const { report, folder } = context;
  if (!report.files.some((file) => file.owners.length)) {
    return card("owners", "Owners", plain("p.faint", "No CODEOWNERS file names an owner for the scanned code."));
  }
  const owned = folder.all.flatMap((unit) => ownersOf(unit.file).map((name) => ({ name, unit })));
  const rows = Array.from(
    Map.groupBy(owned, ({ name }) => name),
    ([name, pairs]) => {
      const all = pairs.map(({ unit }) => unit);
      return { name, all, lines: sum(all, (file) => file.lines), expected: sum(all, (file) => file.expected) };
    },
  );
  rows.sort(
    (one, other) =>
      Number(one.name === NO_OWNER) - Number(other.name === NO_OWNER) || one.name.localeCompare(other.name, "en"),
  );
  /** @type {Column<import("./columns.js").Group & {name: string}>[]} */
  const columns = [
    { title: "Owner", cell: ({ name }) => link({ view: "files", folder: folder.path, owner: name }, breakable(name)) },
    ...sumColumns(context),
  ];
  const note = "From CODEOWNERS, by name. A file with several owners counts for each.";
  return card("owners", "Owners", plain("p.faint", note), table(columns, rows));
}

/** @param {Context} context */
function thinKnowledge({ report, state, folder }) {
  const rows = folder.all.filter(
    (unit) => unit.isListed && unit.risk >= NOTABLE_RISK && (unit.file.activeAuthors ?? 2) < 2,
  );
  const { name, risk, lines } = unitColumns(report, "File");
  /** @param {Unit} unit */
  const known = (unit) => {
    if (!unit.file.activeAuthors) return "nobody who is still active";
    return `only ${authorsOf(report, unit).find(({ isActive }) => isActive)?.name ?? "one of its minor authors"}`;
  };
  return card(
    "knowledge",
    "Risky code that few people know",
    plain(
      "p.faint",
      `${counted(rows.length, "file")} with a risk of 25% or more, and at most one author who has made a commit in 6 months.`,
    ),
    rows.length > 0 &&
      longTable([name, risk, lines, { title: "Known by", cell: known }], rows, state, risk.title, report.top),
  );
}
