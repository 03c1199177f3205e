// Format numbers as the other reports do.

const WHOLE = new Intl.NumberFormat("en-US");

/** @param {number} value */
export function whole(value) {
  return WHOLE.format(value);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  const plural = noun.endsWith("x") || noun.endsWith("ch") ? "es" : "s";
  return `${whole(count)} ${noun}${count === 1 ? "" : plural}`;
}

/** Only exactly 0 and 1 give "0%" and "100%". @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** A number of expected fixes. @param {number} value */
export function amount(value) {
  if (value > 0 && value < 0.005) return "<0.01";
  return value >= 100 ? whole(Math.round(value)) : value.toFixed(value < 1 && value > 0 ? 2 : 1);
}

/** @template Item @param {Item[]} items @param {(item: Item) => number} value */
export function sum(items, value) {
  return items.reduce((total, item) => total + value(item), 0);
}
