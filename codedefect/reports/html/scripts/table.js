// Tables. At a narrow width, the styles turn each row into a block.

import { addressOf, control, go } from "./address.js";
import { element, plain } from "./dom.js";
import { whole } from "./wording.js";

const FIRST_ROWS = 50;

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows @param {Node[]} [headings] */
export function table(columns, rows, headings) {
  /** @param {number} number */
  const look = (number) => ((number && columns[number].value) || columns[number].isFigure ? ".figure" : "");
  /** @param {Row} row */
  const cells = (row) =>
    columns.map((column, number) => element(`td${look(number)}`, { "data-title": column.title }, column.cell(row)));
  const heads = columns.map(({ title, hint }, number) =>
    element(`th${look(number)}`, { scope: "col", title: hint }, headings?.[number] ?? title),
  );
  return plain(
    "table",
    plain(headings ? "thead.sortable" : "thead", plain("tr", heads)),
    plain(
      "tbody",
      rows.map((row) => plain("tr", cells(row))),
    ),
  );
}

/** A table that the reader can sort and extend. A minus before the state's `sort` reverses the column's usual order.
 * @template Row @param {Column<Row>[]} columns @param {Row[]} rows @param {State} state @param {string} usualSort
 * @param {number} top the most rows that it may show; 0 for any number */
export function longTable(columns, rows, state, usualSort, top = 0) {
  const sort = state.sort || usualSort;
  const chosen = columns.find(({ title }) => title === sort.replace(/^-/, ""));
  const isReversed = sort.startsWith("-");
  const headings = columns.map((column, number) => {
    if (!column.value) return plain("span", column.title);
    const next = column === chosen && !isReversed ? `-${column.title}` : column.title;
    const arrow = (number === 0) === isReversed ? " ▾" : " ▴";
    return control(`sort-${number}`, { sort: next }, column === chosen, [column.title, column === chosen && arrow]);
  });
  const sorted = chosen?.value ? sortedBy(rows, chosen.value) : rows;
  const count = Math.min(Number(state.rows) || FIRST_ROWS, top || Infinity, rows.length);
  const more =
    count === top
      ? `The page was written with --top ${top}.`
      : control("more", { rows: String(2 * count) }, false, "Show more");
  return [
    table(columns, (isReversed ? sorted.toReversed() : sorted).slice(0, count), headings),
    count < rows.length && plain("p.more", `The first ${whole(count)} of ${whole(rows.length)}. `, more),
  ];
}

/** Figures go from high to low, and names by the alphabet.
 * @template Row @param {Row[]} rows @param {(row: Row) => number | string} value */
function sortedBy(rows, value) {
  const keyed = rows.map((row) => ({ row, key: value(row) }));
  const sign = typeof keyed[0]?.key === "number" ? -1 : 1;
  keyed.sort((one, other) => sign * (Number(one.key > other.key) - Number(one.key < other.key)));
  return keyed.map(({ row }) => row);
}

/** A list to narrow a table by; nothing if there is no choice.
 * @param {string} title @param {"owner" | "class" | "rule"} key @param {string[]} values @param {State} state */
export function filter(title, key, values, state) {
  const options = [...new Set([...values, state[key] ?? ""])].filter(Boolean).sort();
  /** @param {Event} event */
  const change = ({ target }) =>
    go(addressOf({ ...state, rows: "", search: "", [key]: /** @type {HTMLSelectElement} */ (target).value }));
  const choices = ["", ...options].map((value) =>
    element("option", { value, selected: value === state[key] && "" }, value || "All"),
  );
  return options.length > 0 && plain("label.filter", title, element("select", { id: key, change }, choices));
}
