// The frame around the views. Whenever the address changes, the view is drawn again from it.

import { aboutView, sourceNote } from "./about.js";
import { addressOf, amendState, currentState, go, inFolder, link } from "./address.js";
import { foldersAbove, loadReport } from "./data.js";
import { card, element, fill, plain } from "./dom.js";
import { fileView } from "./file.js";
import { findingsView } from "./findings.js";
import { overview } from "./overview.js";
import { ownersView } from "./owners.js";
import { filesView, functionsView, untestedView } from "./rankings.js";
import { SearchBox } from "./search.js";
import { trendView } from "./trend.js";

/** @typedef {{name: string, title: string, draw: (context: Context) => Child, isOfAll?: boolean, hasFilters?: boolean}} View */

/** The views for which the report has data. @param {Report} report @returns {View[]} */
function viewsOf(report) {
  const views = [
    { name: "", title: "Overview", draw: overview },
    { name: "files", title: "Files", draw: filesView, hasFilters: true },
    { name: "functions", title: "Functions", draw: functionsView, hasFilters: true },
    { name: "findings", title: "Findings", draw: findingsView },
    report.hasCoverage && { name: "untested", title: "Untested", draw: untestedView },
    { name: "owners", title: "Owners", draw: ownersView },
    Boolean(report.trend || report.whyNoTrend) && { name: "trend", title: "Trend", draw: trendView, isOfAll: true },
    { name: "about", title: "About", draw: aboutView, isOfAll: true },
  ];
  return views.filter((view) => view !== false);
}

/** @param {Report} report */
function heading(report) {
  const commit = report.commit && `commit ${report.commit}${report.hasEdits ? " with uncommitted edits" : ""}`;
  const subject = report.review ? "Review of a change" : "Where the next bugs will be";
  return plain(
    "div",
    plain("h1", link({}, report.name)),
    plain("p.faint", [subject, commit, report.date].filter(Boolean).join(" · ")),
  );
}

/** The way back up from a folder or file. @param {Context} context @param {ScannedFile} [file] */
function breadcrumbs({ report, state, folder }, file) {
  const steps = ["", ...foldersAbove(file?.path ?? folder.path)].map((path) =>
    link(inFolder(state, path), path.split("/").at(-2) ?? report.name),
  );
  if (file) steps.push(link({ file: file.path }, file.name));
  const parts = steps.map((step, number) => [number > 0 && plain("span", "/"), step]);
  return steps.length > 1 && element("nav", { id: "breadcrumbs", "aria-label": "Folders" }, parts);
}

/** @param {Report} report @param {State} state @param {Element} tabs @param {Element} main */
function drawView(report, state, tabs, main) {
  const views = viewsOf(report);
  const view = views.find(({ name }) => name === (state.view ?? "")) ?? views[0];
  const file = report.fileAt.get(state.file ?? "");
  const folder = report.folderAt.get(state.folder?.replace(/\/*$/, "/").replace(/^\/$/, "") ?? "");
  const filters = { owner: state.owner, class: state.class };
  fill(
    tabs,
    views.map((each) => {
      const href = addressOf({ view: each.name, folder: folder?.path, ...(each.hasFilters && filters) });
      return element("a", { href, "aria-current": each === view && !state.file && "page" }, each.title);
    }),
  );
  document.title = [state.file ?? state.folder, view.name && view.title, `${report.name}: where the next bugs will be`]
    .filter(Boolean)
    .join(" · ");
  if (!folder || (state.file && !file)) {
    const lost = plain("p", `This scan has no ${state.file ?? state.folder}. `, link({}, "Go to the overview"), ".");
    return fill(main, card("lost", "Not in this page", lost));
  }
  const context = { report, state, folder };
  fill(main, !view.isOfAll && breadcrumbs(context, file), file ? fileView(context, file) : view.draw(context));
}

/** Follow the page's own links without a jump. @param {MouseEvent} event */
function followLink(event) {
  const address = /** @type {Element} */ (event.target).closest("a")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(address);
}

export async function start() {
  const report = await loadReport();
  const search = new SearchBox(report);
  const tabs = element("nav", { id: "tabs", "aria-label": "Views" });
  const main = element("main", { tabindex: -1 });
  document.querySelector(".starting")?.remove();
  document.body.prepend(
    plain("header", plain("div.top", heading(report), search.box), tabs),
    element(
      "div",
      { id: "limits" },
      report.limits.map((line) => plain("p", line)),
    ),
    main,
    plain("footer.faint", `${sourceNote(report)} Written by codedefect ${report.version}.`),
  );

  let place = "";
  function draw() {
    const state = currentState();
    const [focused, scroll] = [document.activeElement?.id, scrollY];
    const before = place;
    place = JSON.stringify([state.view, state.folder, state.file, state.function, state.line, state.finding]);
    drawView(report, state, tabs, main);
    search.show(state.search ?? "");
    // A setting, such as the order of a table, leaves the reader where they were.
    const keepsFocus = place === before || focused === "map";
    const left = history.state?.focus && main.querySelector(history.state.focus);
    if (before) (left || (keepsFocus && document.getElementById(focused ?? "")) || main).focus({ preventScroll: true });
    scrollTo(0, history.state?.scroll ?? (place === before ? scroll : 0));
  }

  history.scrollRestoration = "manual";
  addEventListener("popstate", draw);
  addEventListener("scrollend", () => amendState({}));
  document.addEventListener("click", followLink);
  draw();
}
