// Build elements. A string only ever becomes a text node, so that a user's text cannot turn into markup.

/**
 * @param {string} selector a tag and its classes, as in `p.faint`
 * @param {Record<string, string | number | false | undefined | EventListener>} attributes a function listens to that event
 * @param {Child[]} children
 */
export function element(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== false && value !== undefined) made.setAttribute(name, String(value));
  }
  append(made, children);
  return made;
}

/** An element without attributes. @param {string} selector @param {Child[]} children */
export function plain(selector, ...children) {
  return element(selector, {}, children);
}

/** @param {Element} parent @param {Child} child */
function append(parent, child) {
  if (!Array.isArray(child)) {
    if (child) parent.append(child);
    return;
  }
  for (const each of child) append(parent, each);
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  append(parent, children);
}

/** A titled box. @param {string} id @param {Child} title @param {Child[]} children */
export function card(id, title, ...children) {
  return element("section.card", { id }, plain("h2", title), children);
}

/** Terms with their values, as large figures. @param {([string, Child] | false)[]} items */
export function figures(items) {
  return plain(
    "dl.figures",
    items.map((item) => item && plain("div", plain("dt", item[0]), plain("dd", item[1]))),
  );
}

/** A path or a name that may wrap after its separators. @param {string} text @returns {Child} */
export function breakable(text) {
  return text.split(/(?<=[/._])/).map((part, number) => [number > 0 && plain("wbr"), part]);
}

/** Leave out the middle of each long path in a text. @param {string} text */
export function withShortPaths(text) {
  return text.replace(/\S{56,}/g, (word) => word.replace(/^([^/]+\/)(?:[^/]+\/){2,}([^/]+\/[^/]+\/?\W?)$/, "$1…/$2"));
}

/** A path in small print. @param {string} path */
export function pathLine(path) {
  return element("small.path", { title: path }, breakable(withShortPaths(path)));
}

/** A text of our own, in which backticks mark code. @param {string} text */
export function withCode(text) {
  return text.split("`").map((part, number) => (number % 2 ? plain("code", part) : part));
}
