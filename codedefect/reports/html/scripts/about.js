// What was scanned, what the figures mean, and what the page leaves out.

import { sourceCount } from "./data.js";
import { breakable, card, plain } from "./dom.js";
import { counted, whole } from "./wording.js";

const TERMS = [
  [
    "Risk",
    "The chance that a bug fix touches a file or function within 12 months. It is a forecast: it does not say that a bug is there.",
  ],
  [
    "Expected fixes",
    "The bug fixes expected on its lines within 12 months, where a fix is shared among the lines that it touches. So a short function can have a risk above its expected fixes. They add up over files and folders.",
  ],
  ["Heat", "A line's expected fixes, against the hottest line of the function or file that is open."],
  [
    "Past fixes",
    "The changes of the last 3 years whose messages read as bug fixes. A reason counts only those that were aimed at the code, so it may say 'at least' a lower number.",
  ],
  [
    "Untested fixes",
    "The expected fixes on statements that no test runs, by the coverage reports that the scan was given.",
  ],
  ["Class", "What a file seems to be for, as a model reads it. Only the 500 riskiest files are looked at."],
  [
    "Keys",
    "Press / to search. In the map, the arrow keys go through the files by rank, Enter opens one, and Backspace goes up.",
  ],
];

/** @param {Report} report */
export function sourceNote(report) {
  const count = sourceCount();
  if (!report.withSource) return "This page holds no source code: it was written with --no-source.";
  if (count === report.files.length)
    return "This page holds source code, so share it only with people who may read that.";
  const cause = report.top ? `--top ${report.top}` : "size";
  return `This page holds the source of ${whole(count)} of its ${counted(report.files.length, "file")}, the riskiest first. The rest was left out for ${cause}.`;
}

/** @param {Context} context */
export function aboutView({ report }) {
  const hint = "The scan was given no coverage report. With --coverage FILE, this page also shows untested code.";
  const facts = [...report.summary, sourceNote(report), !report.coverage.length && hint];
  return plain(
    "div.pairs",
    card(
      "scan",
      "This scan",
      facts.map((line) => line && plain("p", line)),
      report.notices.length > 0 && plain("h3", "Notes"),
      plain(
        "ul",
        report.notices.map((line) => plain("li", breakable(line))),
      ),
    ),
    card(
      "terms",
      "What the figures mean",
      TERMS.map(([term, meaning]) => [plain("h3", term), plain("p", meaning)]),
    ),
  );
}
