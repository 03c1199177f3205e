// Find the folders, files and functions that a search names.

import { stateOf } from "./address.js";
import { unitAt } from "./data.js";

const MAX_MATCHES = 12;

/** @typedef {{state: State, unit?: Unit, folder?: Folder}} Match */

/** Paths may be pasted from Windows, and names with any language's separator. @param {string} text */
function normalised(text) {
  return text
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/::|#|->/g, ".");
}

/** Return a function that gives the best matches for a search, and the number of all. @param {Report} report */
export function matcher(report) {
  const files = report.folderAt.get("")?.all ?? [];
  const paths = report.files.map(({ path }) => normalised(path));
  const names = report.functions.map(({ name }) => normalised(name));
  const folders = Array.from(report.folderAt.values(), (folder) => ({ folder, path: normalised(folder.path) }));

  /** A path may have more before it than the page's, as in a stack trace, or less. @param {string} given */
  function filesEndingAs(given) {
    const own = files.filter(({ file }) => `/${given}`.endsWith(`/${paths[file.number]}`));
    if (own.length) return own.sort((one, other) => other.file.path.length - one.file.path.length).slice(0, 1);
    return files.filter(({ file }) => paths[file.number].endsWith(`/${given.replace(/^\.\//, "")}`));
  }

  /** @param {string} query @returns {Match[]} */
  function places(query) {
    const [, path, line] = query.match(/([^\s"'(]+?)(?::|", line |\.l|\()(\d+)/) ?? [];
    if (!path) return [];
    const found = [query.slice(0, query.indexOf(path)) + path, path].map(filesEndingAs).find((each) => each.length);
    return (found ?? []).map(({ file }) => ({ state: { file: file.path, line }, unit: unitAt(file, Number(line)) }));
  }

  /** Whole names come first, then their last parts, then their starts. Within each, the order is by rank.
   * @param {string} query */
  function named(query) {
    const words = query
      .replace(/\(\)?$/, "")
      .split(/[\s:]+/)
      .filter(Boolean);
    const last = words.at(-1) ?? query;
    /** @type {(Unit | Folder)[][]} */
    const grades = [[], [], [], []];
    /** @param {Unit | Folder} item @param {string} name @param {string} path */
    const consider = (item, name, path) => {
      if (!name.includes(last) || !words.every((word) => name.includes(word) || path.includes(word))) return;
      const at = name.lastIndexOf(last);
      const starts = at === 0 || "./".includes(name[at - 1]);
      const ends = at + last.length === name.length || "./".includes(name[at + last.length]);
      grades[name === last ? 0 : 3 - Number(starts) - Number(starts && ends)].push(item);
    };
    for (const { folder, path } of folders) {
      if (path.slice(0, -1).endsWith(last.replace(/\/$/, ""))) consider(folder, path, path);
    }
    for (const unit of files) consider(unit, paths[unit.file.number], "");
    for (const [number, unit] of report.functions.entries()) consider(unit, names[number], paths[unit.file.number]);
    return grades;
  }

  /** @param {string} text @returns {{count: number, best: Match[]}} */
  return (text) => {
    const query = normalised(text.trim());
    const atLine = places(query);
    if (atLine.length) return { count: atLine.length, best: atLine.slice(0, MAX_MATCHES) };
    const grades = named(query);
    if (grades.every((grade) => !grade.length)) grades.push(filesEndingAs(query));
    const best = grades.flatMap((grade) => grade.slice(0, MAX_MATCHES)).slice(0, MAX_MATCHES);
    return {
      count: grades.reduce((count, grade) => count + grade.length, 0),
      best: best.map((item) =>
        "file" in item ? { state: stateOf(item), unit: item } : { state: { folder: item.path }, folder: item },
      ),
    };
  };
}
