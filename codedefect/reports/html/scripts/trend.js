// The trend by quarter, and what got better or worse.

import { link } from "./address.js";
import { breakable, card, element, pathLine, plain } from "./dom.js";

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
/** The code comes before the activity. */
const CHART_TITLES = new Map([
  ["Complex", "Code in complex functions"],
  ["Findings", "Findings on code metrics"],
  ["Lines", "Lines of code"],
  ["Changes", "Changes"],
  ["Fixes", "Bug fixes"],
  ["Fix share", "Fixes as a share of changes"],
]);

/** @param {Context} context */
export function trendView({ report, folder }) {
  const { trend } = report;
  if (!trend) return card("trend", "Trend", plain("p", `This page has no trend: ${report.whyNoTrend}.`));
  const charts = Array.from(CHART_TITLES, ([title, longTitle]) =>
    trend.columns.filter((column) => column.title === title).map((column) => chart(longTitle, column, trend.quarters)),
  );
  const functions = Object.entries(trend.functions).map(([title, moves]) =>
    movesCard(
      title,
      "By cyclomatic complexity.",
      moves.map(([path, line, name, values, when, how]) => [
        values,
        report.fileAt.has(path) ? link({ file: path, line: String(line) }, breakable(name)) : breakable(name),
        [pathLine(`${path}:${line}`), plain("small", breakable(`${when}: ${how}`))],
      ]),
    ),
  );
  const folders = Object.entries(trend.folders).map(([title, moves]) =>
    movesCard(
      title,
      "",
      moves.map(([name, values, why]) => {
        const folder = name.endsWith("*") ? name.slice(0, -1) : `${name}/`;
        const shown = report.folderAt.has(folder) ? link({ folder }, breakable(name)) : breakable(name);
        return [values, shown, plain("small", breakable(why))];
      }),
    ),
  );
  return [
    card(
      "trend",
      "Is it getting better?",
      folder.path && plain("p.message", `This is the trend of the whole scan, and not of ${folder.path} alone.`),
      [...trend.headline, ...trend.notes].map((line) => plain("p", line)),
      plain("div.charts", charts),
      plain("p.faint", `${trend.key} The last quarter is not over.`),
    ),
    plain("div.pairs", functions, folders),
  ];
}

/** Bars from zero. @param {string} title @param {Trend["columns"][number]} column @param {string[]} quarters */
function chart(title, { values, cells }, quarters) {
  const highest = Math.max(...values.map(Number)) || 1;
  const bars = values.map((value, number) => {
    const [year, quarter] = quarters[number].split("-");
    const label = value !== null && value >= 10_000 ? COMPACT.format(value) : cells[number];
    const bar = element(
      "li",
      { title: `${quarters[number]}: ${cells[number]}` },
      plain("span", label),
      plain("i"),
      plain("small", quarter),
      plain("small", number === 0 || quarter === "Q1" ? year : "\u00a0"),
    );
    bar.style.setProperty("--share", String((value ?? 0) / highest));
    return bar;
  });
  return plain("figure", plain("figcaption", title), plain("ol.bars", bars));
}

/** @param {string} title @param {string} note @param {Child[][]} moves each with its figures, name and details */
function movesCard(title, note, moves) {
  const items = moves.map(([values, ...rest]) => plain("li", plain("b", values), plain("div", rest)));
  const id = title.toLowerCase().replaceAll(" ", "-");
  return card(
    id,
    title,
    (note || !moves.length) && plain("p.faint", moves.length ? note : "None clearly did."),
    plain("ol.points.moves", items),
  );
}
