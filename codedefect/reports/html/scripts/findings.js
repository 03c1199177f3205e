// The list of findings, and what one finding means.

import { link, stateOf } from "./address.js";
import { riskBadge } from "./columns.js";
import { breakable, card, element, pathLine, plain, withCode, withShortPaths } from "./dom.js";
import { filter, longTable, table } from "./table.js";
import { counted } from "./wording.js";

/** @type {Record<string, string>} */
const LOOK_OF_MARKER = { "!": ".suspect", "-": ".removed", "+": ".added" };

/** @param {Context} context */
export function findingsIn({ report, folder }) {
  return report.findings.filter(({ unit }) => unit.file.path.startsWith(folder.path));
}

/** @param {Finding} finding @returns {State} */
export function findingState(finding) {
  return { ...stateOf(finding.unit), finding: String(finding.number + 1) };
}

/** @param {Rule} rule */
export function levelTag(rule) {
  return plain(`span.tag.${rule.level}`, rule.level);
}

/** @param {Context} context */
export function findingsView(context) {
  const { report, state } = context;
  const all = findingsIn(context);
  const bugs = all.filter(({ rule }) => rule.isLikelyBug);
  const others = all.filter(({ rule }) => !rule.isLikelyBug);
  const rows = others.filter(({ rule }) => !state.rule || rule.id === state.rule);
  /** @type {Column<Finding>[]} */
  const columns = [
    {
      title: "Where",
      cell: (finding) => [
        link(findingState(finding), breakable(finding.unit.name)),
        pathLine(`${finding.unit.file.path}:${finding.lines[0]}`),
      ],
    },
    { title: "What was found", cell: ({ message }) => plain("span.why", breakable(withShortPaths(message))) },
    { title: "Rule", cell: ({ rule }) => plain("span.rule", levelTag(rule), " ", rule.id) },
    { title: "Risk", cell: ({ unit }) => riskBadge(unit), value: ({ unit }) => unit.risk },
  ];
  const choice = filter(
    "Rule",
    "rule",
    others.map(({ rule }) => rule.id),
    state,
  );
  return [
    bugs.length > 0 &&
      card(
        "bugs",
        "Likely bugs in copied code",
        plain("p.faint", "Each is a quick check against its evidence. Many turn out to be fine."),
        table(columns, bugs),
      ),
    card(
      "findings",
      counted(rows.length, bugs.length ? "other finding" : "finding"),
      plain("div.card-top", plain("p.faint", rows.length ? "The most severe come first." : report.summary[0]), choice),
      rows.length > 0 && longTable(columns, rows, state, ""),
    ),
  ];
}

/** @param {Finding} finding */
export function findingCard({ rule, message, excerpts }) {
  const [[, trigger], ...help] = rule.help;
  return card(
    "finding",
    [rule.name, " ", levelTag(rule)],
    plain("p.message", breakable(message)),
    excerpts.map(({ caption, lines }) => [
      plain("h3", caption),
      element(
        "pre.excerpt",
        { tabindex: 0 },
        lines.map(([marker, text]) => plain(`span${LOOK_OF_MARKER[marker] ?? ""}`, `${marker} ${text}\n`)),
      ),
    ]),
    help.map(([title, text]) => [plain("h3", title), plain("p", withCode(text))]),
    plain("p.faint", plain("code", rule.id), ": ", withCode(trigger)),
  );
}
