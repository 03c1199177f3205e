// The search box. Its matches float above the page, so that typing moves nothing.

import { addressOf, amendState } from "./address.js";
import { placeOf, riskBadge } from "./columns.js";
import { breakable, element, fill, pathLine, plain } from "./dom.js";
import { MAX_MATCHES, Matcher } from "./matches.js";
import { counted } from "./wording.js";

export class SearchBox {
  /** @param {Report} report */
  constructor(report) {
    this.report = report;
    /** @type {Matcher | undefined} */
    this.matcher = undefined;
    this.active = 0;
    this.list = element("div", { id: "matches", role: "listbox", "aria-label": "Matches" });
    this.status = element("p.faint", { id: "match-count", role: "status" });
    this.popup = element(
      "div.popup",
      { hidden: "", mousedown: (event) => event.preventDefault() },
      this.list,
      this.status,
    );
    const attributes = {
      id: "search",
      type: "search",
      role: "combobox",
      placeholder: "Find a function, file or path:line",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      "aria-label": "Search",
      "aria-controls": "matches",
    };
    this.input = /** @type {HTMLInputElement} */ (element("input", attributes));
    this.box = element("div.search", { role: "search" }, this.input, this.popup);
    this.input.addEventListener("focus", () => setTimeout(() => this.prepared()));
    this.input.addEventListener("input", () => this.search(this.input.value));
    this.input.addEventListener("keydown", (event) => this.press(event));
    document.addEventListener("click", ({ target }) => {
      if (this.input.value && target instanceof Element && !target.closest(".search, a")) this.search("");
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.input) return;
      event.preventDefault();
      this.input.focus();
    });
  }

  /** On a large scan this takes a moment, so it is done between the click and the first key. */
  prepared() {
    this.matcher ??= new Matcher(this.report);
    return this.matcher;
  }

  /** @param {string} text */
  search(text) {
    amendState({ search: text });
    this.show(text);
  }

  /** @param {string} text */
  show(text) {
    if (this.input.value !== text) this.input.value = text;
    this.popup.hidden = !text.trim();
    this.input.ariaExpanded = String(!this.popup.hidden);
    const matches = this.popup.hidden ? [] : this.prepared().find(text);
    fill(this.list, matches.slice(0, MAX_MATCHES).map(matchOption));
    const some =
      matches.length > MAX_MATCHES ? "There are more. Add a word from the path." : counted(matches.length, "match");
    const none = "No function, file or folder matches. Try a part of the name; tests are usually not scanned.";
    fill(this.status, matches.length ? some : none);
    this.activate(0);
  }

  /** @param {number} number */
  activate(number) {
    const options = Array.from(this.list.children);
    this.active = (number + options.length) % (options.length || 1);
    for (const [each, option] of options.entries()) option.ariaSelected = String(each === this.active);
    this.input.setAttribute("aria-activedescendant", options[this.active]?.id ?? "");
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      this.activate(this.active + (event.key === "ArrowDown" ? 1 : -1));
      this.list.children[this.active]?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") {
      /** @type {HTMLElement | undefined} */ (this.list.children[this.active])?.click();
    } else if (event.key === "Escape") {
      this.search("");
    }
  }
}

/** @param {import("./matches.js").Match} match @param {number} number */
function matchOption({ state, unit, folder }, number) {
  const place = state.line ? `${state.file}:${state.line}` : unit && placeOf(unit);
  return element(
    "a",
    { id: `match-${number}`, href: addressOf(state), role: "option", tabindex: -1 },
    unit ? riskBadge(unit) : plain("span.risk", "folder"),
    plain("div", plain("b", breakable(unit?.name ?? folder?.path ?? "")), place && pathLine(place)),
  );
}
