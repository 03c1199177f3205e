// Find the folders, files and functions that a search names.

import { stateOf } from "./address.js";
import { unitAt } from "./data.js";

export const MAX_MATCHES = 12;

/** @typedef {{state: State, unit?: Unit, folder?: Folder}} Match */

/** Paths may be pasted from Windows, and names with any language's separator. @param {string} text */
function normalised(text) {
  return text
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/::|#|->/g, ".");
}

/** All names stand in one text, one to a line and in order of rank, so that a search can stop at its first hits. */
export class Matcher {
  /** @param {Report} report */
  constructor(report) {
    const folders = Array.from(report.folderAt.values()).slice(1);
    const files = report.folderAt.get("")?.all ?? [];
    this.items = /** @type {(Folder | Unit)[]} */ (folders).concat(files, report.functions);
    this.paths = report.files.map(({ path }) => `/${normalised(path)}`);
    this.filesNamed = Map.groupBy(files, ({ file }) => normalised(file.name));
    const names = [
      folders.map(({ path }) => `/${path.split("/").at(-2)}/`),
      files.map(({ file }) => `/${file.name}`),
      report.functions.map(({ name }) => name),
    ];
    this.text = `\n${normalised(names.flatMap((some) => (some.length ? some.join("\n") : [])).join("\n"))}\n`;
    this.starts = new Int32Array(this.items.length + 1);
    for (let line = 1; line < this.starts.length; line++) {
      this.starts[line] = this.text.indexOf("\n", this.starts[line - 1] + 1);
    }
  }

  /** The best matches; one more than `MAX_MATCHES` if there are more. @param {string} text @returns {Match[]} */
  find(text) {
    const query = normalised(text.trim().replace(/^[`'"]+|[`'",;]+$/g, ""));
    const atLine = this.places(query);
    if (atLine.length) return atLine;
    let found = this.named(query);
    if (!found.length) found = this.filesEndingAs(query);
    if (!found.length) found = this.misspelt(query);
    return found.map((item) =>
      "file" in item ? { state: stateOf(item), unit: item } : { state: { folder: item.path }, folder: item },
    );
  }

  /** A path may have more before it than the page's, as in a stack trace, or less. @param {string} given */
  filesEndingAs(given) {
    const alike = this.filesNamed.get(given.slice(given.lastIndexOf("/") + 1)) ?? [];
    const own = alike.filter(({ file }) => `/${given}`.endsWith(this.paths[file.number]));
    if (own.length) return own.sort((one, other) => other.file.path.length - one.file.path.length).slice(0, 1);
    return alike.filter(({ file }) => this.paths[file.number].endsWith(`/${given.replace(/^\.\//, "")}`));
  }

  /** @param {string} query @returns {Match[]} */
  places(query) {
    const [, path, line] = query.match(/([^\s"'(]+?)(?::|", line |\.l|\()(\d+)/) ?? [];
    if (!path) return [];
    const spellings = [query.slice(0, query.indexOf(path)) + path, path]; // a path can hold spaces
    const found = spellings.map((each) => this.filesEndingAs(each)).find((files) => files.length) ?? [];
    return found.map(({ file }) => ({ state: { file: file.path, line }, unit: unitAt(file, Number(line)) }));
  }

  /** The last word must be in a name, and the others in that or in its path. Whole names come first, then whole parts
   * of names, then the starts of parts. @param {string} query */
  named(query) {
    const words = query.replace(/\(\)?$/, "").match(/[^\s:]+/g) ?? [query];
    const [, folders, last] = words.at(-1)?.match(/^(.*\/(?=.))?(.*)/) ?? [];
    const others = [
      ...words.slice(0, -1).map((word) => (this.filesNamed.has(word) ? `/${word}` : word)),
      folders ?? "",
    ];
    const whole = [`\n${last}\n`, `/${last}\n`, `/${last}/`, `/${last}.`, `\n${last}.`, `.${last}\n`];
    /** @type {Set<Unit | Folder>} */
    const found = new Set();
    for (const needle of this.text.includes(last) ? [...whole, `\n${last}`, `/${last}`, `.${last}`, last] : []) {
      for (const line of this.linesWith(needle)) {
        if (others.every((word) => this.mentions(line, word))) found.add(this.items[line]);
        if (found.size > MAX_MATCHES) return [...found];
      }
    }
    return [...found];
  }

  /** The names that differ from the query by one slip. That leaves its start or its end as it was.
   * @param {string} query */
  misspelt(query) {
    if (!/^[\w.$-]{6,80}$/.test(query)) return [];
    const letters = Array.from(query, (letter) => letter.replace(/[.$]/, "\\$&"));
    const slips = letters.flatMap((letter, at) => [
      letters.toSpliced(at, 1, ".?"),
      letters.toSpliced(at, 0, "."),
      letters.toSpliced(at, 2, letters[at + 1] ?? "", letter),
    ]);
    const pattern = new RegExp(slips.map((slip) => slip.join("")).join("|"));
    const half = Math.floor(query.length / 2);
    const lines = new Set([query.slice(0, half - 1), query.slice(half)].flatMap((part) => [...this.linesWith(part)]));
    const close = [...lines].filter((line) => pattern.test(this.nameAt(line)));
    close.sort((one, other) => this.nameAt(one).length - this.nameAt(other).length || one - other);
    return close.slice(0, MAX_MATCHES + 1).map((line) => this.items[line]);
  }

  /** @param {number} line */
  nameAt(line) {
    return this.text.slice(this.starts[line], this.starts[line + 1]);
  }

  /** @param {string} needle */
  *linesWith(needle) {
    let line = 0;
    for (let at = this.text.indexOf(needle); at >= 0; at = this.text.indexOf(needle, this.starts[++line])) {
      while (this.starts[line + 1] <= at) line++;
      yield line;
    }
  }

  /** @param {number} line @param {string} word */
  mentions(line, word) {
    const item = this.items[line];
    const path = "file" in item ? this.paths[item.file.number] : `/${normalised(item.path)}`;
    return path.includes(word) || this.nameAt(line).includes(word);
  }
}
