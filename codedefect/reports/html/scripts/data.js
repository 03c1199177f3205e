// Unpack the data in the page, and link it into files, functions and folders.

const MILLION = 1e6;

/** @type {Map<Element, Promise<Record<number, Listing>>>} */
const unpackedChunks = new Map();

/** @param {Element} holder */
function unpack(holder) {
  const binary = atob(holder.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @returns {Promise<Report>} */
export async function loadReport() {
  /** @type {Index} */
  const index = await unpack(/** @type {Element} */ (document.getElementById("index")));
  const files = filesOf(index);
  for (const [file, unit] of index.listed ?? []) files[file].units[unit].isListed = true;
  const rules = new Map(index.rules.map((rule) => [rule.id, rule]));
  const findings = index.findings.map((found, number) => ({
    ...found,
    number,
    unit: files[found.unit[0]].units[found.unit[1]],
    rule: /** @type {Rule} */ (rules.get(found.rule)),
  }));
  for (const finding of findings) finding.unit.file.findings.push(finding);
  const units = files.flatMap((file) => file.units);
  return {
    ...index,
    files,
    findings,
    fileAt: new Map(files.map((file) => [file.path, file])),
    folderAt: foldersOf(ranked(units, index, true)),
    functions: ranked(units, index, false),
    hasCoverage: files.some((file) => file.units[0].measured !== null),
  };
}

/** @param {Index} index */
function filesOf({ files, units, lists, listed }) {
  let row = 0;
  let line = 0;
  return files.path.map((path, number) => {
    /** @type {ScannedFile} */
    const file = {
      number,
      path,
      name: path.slice(path.lastIndexOf("/") + 1),
      language: files.language[number],
      purpose: files.purpose[number] ?? "",
      owners: files.owners[number],
      activeAuthors: files.activeAuthors[number],
      units: [],
      findings: [],
    };
    for (; file.units.length < files.units[number]; row++) {
      line += units.lineStep[row];
      file.units.push({
        file,
        number: file.units.length,
        name: units.name[row] || file.name,
        line,
        start: line - units.above[row],
        end: line + units.below[row],
        lines: units.lines[row],
        complexity: units.complexity[row],
        risk: units.risk[row] / MILLION,
        expected: units.expected_fixes[row] / MILLION,
        untested: units.untested_fixes[row] / MILLION,
        measured: units.measured[row],
        uncovered: units.uncovered[row],
        reasons: lists[units.reasons[row]],
        fixes: lists[units.fixes[row]],
        authors: lists[units.authors[row]],
        rank: 0,
        isListed: !listed,
      });
    }
    return file;
  });
}

/** Rank the files or the functions among all units. @param {Unit[]} units @param {Index} index @param {boolean} ofFiles */
function ranked(units, { units: { name, risk, expected_fixes: expected } }, ofFiles) {
  const rows = Array.from(units.keys()).filter((row) => !name[row] === ofFiles);
  rows.sort((one, other) => risk[other] - risk[one] || expected[other] - expected[one]);
  return rows.map((row, number) => {
    units[row].rank = number + 1;
    return units[row];
  });
}

/** @param {Unit[]} files in order of rank */
function foldersOf(files) {
  /** @param {string} path @returns {Folder} */
  const emptyFolder = (path) => ({ path, folders: [], files: [], all: [], lines: 0, expected: 0 });
  const chains = new Map([["", [emptyFolder("")]]]);

  /** A folder, and then those above it. @param {string} path @returns {Folder[]} */
  function chainOf(path) {
    let chain = chains.get(path);
    if (!chain) {
      chain = [emptyFolder(path), ...chainOf(path.slice(0, path.lastIndexOf("/", path.length - 2) + 1))];
      chain[1].folders.push(chain[0]);
      chains.set(path, chain);
    }
    return chain;
  }

  for (const unit of files) {
    const chain = chainOf(unit.file.path.slice(0, -unit.file.name.length));
    chain[0].files.push(unit);
    for (const folder of chain) {
      folder.all.push(unit);
      folder.lines += unit.lines;
      folder.expected += unit.expected;
    }
  }
  return new Map(Array.from(chains, ([path, [folder]]) => [path, folder]));
}

/** For `a/b/c`, the paths `a/` and `a/b/`. @param {string} path */
export function foldersAbove(path) {
  return Array.from(path.matchAll(/\//g), (slash) => path.slice(0, slash.index + 1));
}

/** A folder, or the one below it at which its files part ways. @param {Folder} folder @returns {Folder} */
export function branchingFolder(folder) {
  return folder.folders.length === 1 && !folder.files.length ? branchingFolder(folder.folders[0]) : folder;
}

/** Whether a subfolder is nearly all of its folder, and so tells nothing by itself.
 * @param {Folder} inner @param {Folder} outer */
export function dominates(inner, outer) {
  return inner.folders.length > 0 && inner.lines > 0.85 * outer.lines;
}

/** The subfolders that divide a folder's code. @param {Folder} folder @returns {Folder[]} */
export function mainFolders(folder) {
  return folder.folders.flatMap((inner) => (dominates(inner, folder) ? mainFolders(inner) : branchingFolder(inner)));
}

/** The innermost function at a line, or else the file. @param {ScannedFile} file @param {number} line */
export function unitAt(file, line) {
  return file.units.findLast((unit) => unit.start <= line && line <= unit.end) ?? file.units[0];
}

/** How many files have their source in the page. */
export function sourceCount() {
  const chunks = Array.from(document.querySelectorAll("script[data-files]"));
  return chunks.flatMap((chunk) => chunk.getAttribute("data-files")?.split(" ")).length;
}

/** A file's listing, or null if the page does not hold it. @param {ScannedFile} file */
export function loadListing(file) {
  const holder = document.querySelector(`script[data-files~="${file.number}"]`);
  if (!holder) return null;
  const chunk = unpackedChunks.get(holder) ?? unpack(holder);
  unpackedChunks.set(holder, chunk);
  return chunk.then((listings) => /** @type {Listing} */ (listings[file.number]));
}
