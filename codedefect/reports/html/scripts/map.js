// The map of a folder. The tiles are painted on a canvas, as ten thousand elements would be slow; only labels are links.

import { addressOf, control, go, inFolder, link, stateOf } from "./address.js";
import { reasonsOf, untestedLines } from "./columns.js";
import { foldersAbove, mainFolders } from "./data.js";
import { breakable, element, fill, plain } from "./dom.js";
import { scalesOf } from "./scales.js";
import { layOut } from "./treemap.js";
import { amount, counted, percent, whole } from "./wording.js";

const DARK_THEME = matchMedia("(prefers-color-scheme: dark)");
const [LABEL_WIDTH, LABEL_HEIGHT, FINGER] = [52, 20, 24];
const STEP_LOOKS = ["step0", "step1", "step2", "step3", "step4"];
const CHARACTER_WIDTH = 7.5;
const KEY_STEPS = new Map([
  ["ArrowRight", 1],
  ["ArrowDown", 1],
  ["ArrowLeft", -1],
  ["ArrowUp", -1],
]);

/** @typedef {import("./treemap.js").FileTile} FileTile */
/** @typedef {import("./treemap.js").FolderTile} FolderTile */

/** @param {Context} context */
export function mapCard(context) {
  const scales = scalesOf(context.report);
  const scale = scales.find(({ name }) => name === context.state.colour) ?? scales[0];
  const choices = scales.map((each) =>
    control(`colour-${each.name}`, { colour: each.name }, each === scale, each.title),
  );
  const swatches = scale.labels.map((label, step) => plain("span", plain(`i.${STEP_LOOKS[step]}`), label));
  return element(
    "section.card",
    { id: "map-card" },
    plain(
      "div.card-top",
      plain("h2", "Map"),
      scales.length > 1 && element("nav.choices", { "aria-label": "Colour by" }, choices),
    ),
    element(
      "div",
      { id: "legend" },
      plain("p", `Each tile is a file. Its size is its lines of code, and its colour is ${scale.meaning}.`),
      plain("p.swatches", swatches, scale.unknown && plain("span", plain("i.unknown"), scale.unknown)),
    ),
    new FolderMap(context, scale).area,
  );
}

class FolderMap {
  /** @param {Context} context @param {Scale} scale */
  constructor(context, scale) {
    this.context = context;
    this.scale = scale;
    this.tiles = { files: /** @type {FileTile[]} */ ([]), folders: /** @type {FolderTile[]} */ ([]) };
    /** The position in the ranking that the keyboard has reached. */
    this.reached = -1;
    this.outline = element("div.outline", { hidden: "" });
    this.tip = element("div", { id: "tip", role: "status", hidden: "" });
    const label = "Map of the files. Arrow keys go through them by rank, Enter opens one, and Backspace goes up.";
    this.area = element("div", { id: "map", tabindex: 0, role: "application", "aria-label": label });
    this.area.addEventListener("pointermove", (event) => this.point(this.tileAt(event), event.clientX, event.clientY));
    this.area.addEventListener("click", (event) => this.click(event));
    this.area.addEventListener("keydown", (event) => this.press(event));
    for (const name of ["pointerleave", "blur"]) this.area.addEventListener(name, () => this.point(undefined, 0, 0));
    new ResizeObserver(([{ contentRect }]) => contentRect.width && this.draw(contentRect)).observe(this.area);
  }

  /** @param {DOMRectReadOnly} size */
  draw({ width, height }) {
    const titleHeight = matchMedia("(pointer: coarse)").matches ? 28 : 20;
    this.tiles = layOut(this.context.folder, { x: 0, y: 0, width, height }, titleHeight);
    const picture = document.createElement("canvas");
    DARK_THEME.onchange = () => this.paint(picture, width, height);
    this.paint(picture, width, height);
    const folders = this.tiles.folders.map((tile) => {
      const title = placed(link(inFolder(this.context.state, tile.folder.path), folderName(tile)));
      title.style.lineHeight = `${titleHeight}px`;
      return placed(plain("div.folder", title), tile);
    });
    const labels = this.tiles.files
      .filter((tile) => tile.width >= LABEL_WIDTH && tile.height >= LABEL_HEIGHT)
      .map((tile) => {
        const label = placed(link(stateOf(tile.file), plain("span", tileName(tile.file.file))), tile);
        label.className = `tile ${this.lookOf(tile)}`;
        return label;
      });
    fill(this.area, folders, picture, labels, this.outline, this.tip);
  }

  /** Paint the tiles in the key's colours, each with a gap if it can spare one.
   * @param {HTMLCanvasElement} picture @param {number} width @param {number} height */
  paint(picture, width, height) {
    const ratio = devicePixelRatio;
    /** @param {number} length */
    const pixels = (length) => Math.round(length * ratio);
    [picture.width, picture.height] = [pixels(width), pixels(height)];
    const brush = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d"));
    for (const [look, tiles] of Map.groupBy(this.tiles.files, (tile) => this.lookOf(tile))) {
      const swatch = document.querySelector(`#legend .${look}`);
      if (swatch) brush.fillStyle = getComputedStyle(swatch).backgroundColor;
      for (const { x, y, width, height } of tiles) {
        const gap = Math.min(width, height) > 3 ? 1 : 0;
        brush.fillRect(pixels(x), pixels(y), pixels(x + width - gap) - pixels(x), pixels(y + height - gap) - pixels(y));
      }
    }
  }

  /** @param {FileTile} tile */
  lookOf(tile) {
    const step = this.scale.step(tile.file);
    return step === null ? "unknown" : STEP_LOOKS[step];
  }

  /** @param {MouseEvent} event */
  tileAt({ clientX, clientY }) {
    const { left, top } = this.area.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    /** @param {Box} box */
    const holds = (box) => box.x <= x && x < box.x + box.width && box.y <= y && y < box.y + box.height;
    return this.tiles.files.find(holds) ?? this.tiles.folders.findLast(holds);
  }

  /** Outline a tile, and show its figures beside a point of the window.
   * @param {FileTile | FolderTile | undefined} tile @param {number} x @param {number} y */
  point(tile, x, y) {
    this.tip.hidden = this.outline.hidden = !tile;
    if (!tile) return;
    placed(this.outline, tile);
    fill(this.tip, "file" in tile ? fileTip(this.context.report, tile.file) : folderTip(tile.folder));
    const { width, height } = this.tip.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    this.tip.style.left = `${Math.max(Math.min(x + 14, clientWidth - width - 4), 4)}px`;
    this.tip.style.top = `${Math.max(y + 18 + height > clientHeight ? y - height - 12 : y + 18, 4)}px`;
  }

  /** A finger cannot aim at a tiny tile, so a tap there goes one folder closer. @param {MouseEvent} event */
  click(event) {
    const tile = this.tileAt(event);
    if (!tile || /** @type {Element} */ (event.target).closest("a")) return;
    let folder = "folder" in tile ? tile.folder : undefined;
    if ("file" in tile && matchMedia("(pointer: coarse)").matches && Math.min(tile.width, tile.height) < FINGER) {
      folder = mainFolders(this.context.folder).find(({ path }) => tile.file.file.path.startsWith(path));
    }
    if (folder) go(addressOf(inFolder(this.context.state, folder.path)));
    else if ("file" in tile) go(addressOf(stateOf(tile.file)));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { all, path } = this.context.folder;
    const step = event.altKey || event.metaKey ? 0 : KEY_STEPS.get(event.key);
    if (step) {
      event.preventDefault();
      this.reached = Math.min(Math.max(this.reached + step, 0), all.length - 1);
      const tile = /** @type {FileTile} */ (this.tiles.files.find(({ file }) => file === all[this.reached]));
      const { left, top } = this.area.getBoundingClientRect();
      this.point(tile, left + tile.x + tile.width / 2, top + tile.y + tile.height / 2);
    } else if (event.key === "Enter" && this.reached >= 0) {
      go(addressOf(stateOf(all[this.reached])));
    } else if (event.key === "Backspace" && path) {
      go(addressOf(inFolder(this.context.state, foldersAbove(path).at(-2) ?? "")));
    }
  }
}

/** A title that is too long keeps only its end. @param {FolderTile} tile */
function folderName({ title, width }) {
  return title.length * CHARACTER_WIDTH < width ? title : title.replace(/.*\/(?=.)/, "…/");
}

/** A name such as `index.ts` tells nothing without its folder. @param {ScannedFile} file */
function tileName({ path, name }) {
  return /^(__init__|index|mod|main|lib)\./.test(name) ? path.split("/").slice(-2).join("/") : name;
}

/** Put a part in the map. The map has its own keys, so Tab skips the part. @param {HTMLElement} part @param {Box} [box] */
function placed(part, box) {
  if (part instanceof HTMLAnchorElement) part.tabIndex = -1;
  if (box) part.style.cssText = `left:${box.x}px;top:${box.y}px;width:${box.width - 1}px;height:${box.height - 1}px`;
  return part;
}

/** @param {Report} report @param {Unit} unit */
function fileTip(report, unit) {
  const { path, activeAuthors } = unit.file;
  const facts = [
    counted(unit.lines, "line"),
    report.hasHistory && `${counted(unit.fixes.length, "fix")} in 3 years`,
    activeAuthors !== null && counted(activeAuthors, "active author"),
    unit.measured !== null && `${untestedLines(unit)} untested`,
  ];
  return [
    plain("b", breakable(path)),
    plain("p", `Rank ${whole(unit.rank)}: ${percent(unit.risk)} risk, ${amount(unit.expected)} expected fixes`),
    plain("p", facts.filter(Boolean).join(" · ")),
    plain("p.faint", reasonsOf(report, unit)),
  ];
}

/** @param {Folder} folder */
function folderTip({ path, all, lines, expected }) {
  return [
    plain("b", breakable(path)),
    plain("p", `${amount(expected)} expected fixes`),
    plain("p", `${counted(all.length, "file")} · ${counted(lines, "line")}`),
  ];
}
