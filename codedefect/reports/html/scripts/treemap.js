// Lay out files as nested rectangles, each with an area in proportion to its lines.

import { branchingFolder, dominates } from "./data.js";
import { sum } from "./wording.js";

const PADDING = 3;
const MIN_TITLED_WIDTH = 70;

/** @typedef {Box & {file: Unit}} FileTile */
/** @typedef {Box & {folder: Folder, title: string}} FolderTile */

/** Return the files' tiles, and those of the folders that have room for a title, outer ones first.
 * @param {Folder} root @param {Box} whole @param {number} titleHeight */
export function layOut(root, whole, titleHeight) {
  const tiles = { files: /** @type {FileTile[]} */ ([]), folders: /** @type {FolderTile[]} */ ([]) };

  /** @param {Folder} folder @param {Box} box @param {Folder} titled the nearest with a title, or the root */
  function place(folder, box, titled) {
    const items = [...folder.folders, ...folder.files].sort((one, other) => other.lines - one.lines);
    const sizes = items.map((item) => Math.max(item.lines, 1));
    const parts = squarify(sizes, box);
    for (let number = 0; number < items.length; number++) {
      const item = items[number];
      const part = parts[number];
      if ("file" in item) {
        tiles.files.push({ x: part.x, y: part.y, width: part.width, height: part.height, file: item });
        continue;
      }
      const inner = branchingFolder(item);
      const needed = titled === root ? 1 : 1.6;
      if (
        dominates(inner, folder) ||
        part.width < needed * MIN_TITLED_WIDTH ||
        part.height < needed * 2.6 * titleHeight
      ) {
        place(inner, part, titled);
        continue;
      }
      tiles.folders.push({ ...part, folder: inner, title: inner.path.slice(titled.path.length) });
      const [width, height] = [part.width - 2 * PADDING, part.height - titleHeight - PADDING];
      place(inner, { x: part.x + PADDING, y: part.y + titleHeight, width, height }, inner);
    }
  }

  place(root, whole, root);
  return tiles;
}

/** Split a box into rows of rectangles that are as square as can be (Bruls, Huizing and van Wijk, 2000).
 * @param {number[]} sizes the largest first @param {Box} box */
function squarify(sizes, { x, y, width, height }) {
  /** @type {Box[]} */
  const boxes = [];
  const scale = (width * height) / sum(sizes, Number);
  const areas = sizes.map((size) => size * scale);
  while (boxes.length < areas.length) {
    const isColumn = width >= height;
    const side = Math.min(width, height);
    const row = nextRow(areas, boxes.length, side);
    const thickness = sum(row, Number) / side;
    let offset = 0;
    for (const area of row) {
      const length = area / thickness;
      if (isColumn) boxes.push({ x, y: y + offset, width: thickness, height: length });
      else boxes.push({ x: x + offset, y, width: length, height: thickness });
      offset += length;
    }
    x += isColumn ? thickness : 0;
    y += isColumn ? 0 : thickness;
    width -= isColumn ? thickness : 0;
    height -= isColumn ? 0 : thickness;
  }
  return boxes;
}

/** Take areas for as long as that makes the row's worst rectangle squarer.
 * @param {number[]} areas @param {number} start @param {number} side */
function nextRow(areas, start, side) {
  let end = start;
  let total = 0;
  let best = Infinity;
  for (; end < areas.length; end++) {
    total += areas[end];
    const square = (total / side) ** 2;
    const worst = Math.max(areas[start] / square, square / areas[end]);
    if (worst > best) break;
    best = worst;
  }
  return areas.slice(start, end);
}
