// Keep the page's state in its address, so that a link, a reload and the Back button all give the same view.

import { element } from "./dom.js";

/** @returns {State} */
export function currentState() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {State} state */
export function addressOf(state) {
  const given = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  return `#${given.toString().replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

/** Change the address without a step in the browser's history, and without drawing. It also keeps the
 * scroll position and the focus, for the Back button. @param {State} changes */
export function amendState(changes) {
  const { id } = document.activeElement ?? document.body;
  const target = document.activeElement?.getAttribute("href");
  const focus = id ? `#${id}` : target && `a[href="${CSS.escape(target)}"]`;
  history.replaceState({ scroll: scrollY, focus }, "", addressOf({ ...currentState(), ...changes }));
}

/** @param {string} address */
export function go(address) {
  amendState({});
  if (address !== (location.hash || "#")) history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @param {State} state @param {Child[]} children */
export function link(state, ...children) {
  return element("a", { href: addressOf(state) }, children);
}

/** A link that changes a setting of the current view, and has the focus again once that is redrawn.
 * @param {string} id @param {State} changes @param {boolean} isCurrent @param {Child} label */
export function control(id, changes, isCurrent, label) {
  const href = addressOf({ ...currentState(), search: "", ...changes });
  return element("a", { id, href, "aria-current": isCurrent && "true" }, label);
}

/** @param {Unit} unit @returns {State} */
export function stateOf(unit) {
  return { file: unit.file.path, function: unit.number ? `${unit.name}:${unit.line}` : "" };
}

/** The same view and settings for another folder. @param {State} state @param {string} folder @returns {State} */
export function inFolder({ view, colour, sort }, folder) {
  return { view, folder, colour, sort };
}
