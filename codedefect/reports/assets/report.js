"use strict";
const FIRST_ROWS = 15, MORE_ROWS = 200, CHARACTER_WIDTH = 6;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const files = data.files.map(([path, label, risk, density, lines, why, shade, ...box]) => (
  { path, label, risk, density, lines, why, shade, box, text: path }
));
const inFile = (row, line) => ({ path: `${files[row].path}:${line}`, label: files[row].label });
const functions = data.functions.map(([row, name, line, risk, density, lines, why, quote]) => (
  { ...inFile(row, line), name, risk, density, lines, why, quote, text: `${files[row].path} ${name}` }
));
const findings = data.findings.map(([row, line, level, rule, message]) => (
  { ...inFile(row, line), level, rule, message, text: `${files[row].path} ${rule} ${message}` }
));

const percent = (share) => share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
const count = (number) => number.toLocaleString("en");

function matcher() {
  const text = byId("search").value.trim().toLowerCase(), label = byId("class").value;
  return (item) => (!label || item.label === label) && item.text.toLowerCase().includes(text);
}

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Each part of the page returns the function that applies the filters to it.

function drawMap(map) {
  const place = ([x, y, width, height]) => ({ x, y, width, height });
  const title = (text, [x, y, width], look) => {
    const room = Math.floor((width - 6) / CHARACTER_WIDTH);
    const cut = text.length > room ? `${text.slice(0, room - 1)}…` : text;
    return add(map, "text", { x: x + 3, y: y + 11, class: look }, cut);
  };
  const fileAt = new Map();
  for (const file of files) {
    const look = `shade${file.shade}`, [, , width, height] = file.box;
    file.shapes = [add(map, "rect", { ...place(file.box), class: look })];
    if (width > 44 && height > 14) file.shapes.push(title(file.path.split("/").pop(), file.box, look));
    fileAt.set(file.shapes[0], file);
  }
  for (const [name, ...box] of data.folders) {
    add(map, "rect", { ...place(box), class: "folder" });
    title(`${name}/`, box, "");
  }
  const marker = add(map, "rect", { class: "marker" });
  let chosen;

  function choose(file) {
    if (!file) return;
    chosen = file;
    for (const [name, value] of Object.entries(place(file.box))) marker.setAttribute(name, value);
    const label = file.label && `, ${file.label}`;
    byId("chosen").textContent = `${file.path}: risk ${percent(file.risk)}, density ${file.density}${label}; ${file.why}`;
  }
  function search() {
    if (!chosen) return;
    byId("search").value = byId("search").value === chosen.path ? "" : chosen.path;
    filter();
  }
  map.addEventListener("pointerover", (event) => choose(fileAt.get(event.target)));
  map.addEventListener("click", (event) => fileAt.has(event.target) && search());
  map.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") search();
    if (!step) return;
    event.preventDefault();
    const shown = files.filter(matcher());
    choose(shown[Math.max(shown.indexOf(chosen) + step, 0)]);
  });
  return (matches) => {
    for (const file of files) file.shapes.forEach((shape) => shape.classList.toggle("out", !matches(file)));
  };
}

function drawTable(section, items, columns, order, note = "") {
  const [head, body, more, total] = ["thead", "tbody", ".more", ".count"].map((part) => section.querySelector(part));
  const collator = new Intl.Collator("en", { numeric: true });
  let matching = items, limit = FIRST_ROWS;

  function fill() {
    body.replaceChildren();
    for (const item of matching.slice(0, limit)) {
      const row = add(body, "tr");
      for (const { key, look = "", show = String } of columns) {
        const cell = add(row, "td", { class: look });
        if (key === "name" && item.quote !== null) add(cell, "a", { href: `#quote-${item.quote}` }, item.name);
        else cell.textContent = show(item[key]);
      }
    }
    more.hidden = matching.length <= limit;
    total.textContent = `${count(Math.min(limit, matching.length))} of ${count(matching.length)}${note}`;
  }
  const titles = add(head, "tr");
  for (const { key, title, look = "" } of columns) {
    const cell = add(titles, "th", { scope: "col", class: look, ...(key === order && { "aria-sort": "descending" }) });
    add(cell, "button", { type: "button" }, title).addEventListener("click", () => {
      const was = cell.getAttribute("aria-sort"), isFigure = look === "figure";
      const sign = (was ? was === "ascending" : isFigure) ? -1 : 1;
      for (const other of titles.children) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
      items.sort((a, b) => sign * (isFigure ? a[key] - b[key] : collator.compare(a[key], b[key])));
      matching = items.filter(matcher());
      fill();
    });
  }
  more.addEventListener("click", () => {
    limit += MORE_ROWS;
    fill();
  });
  return (matches) => {
    matching = items.filter(matches);
    fill();
  };
}

function showQuotes() {
  byId("functions").addEventListener("click", ({ target }) => {
    if (target.hash) byId(target.hash.slice(1)).open = true;
  });
  return (matches) => {
    for (const item of functions) if (item.quote !== null) byId(`quote-${item.quote}`).hidden = !matches(item);
  };
}

const RISK = { key: "risk", title: "Risk", look: "figure", show: percent };
const PATH = { key: "path", title: "Path", look: "name" };
const SCORES = [
  { key: "density", title: "Density", look: "figure", show: (density) => density.toFixed(2) },
  { key: "lines", title: "Lines", look: "figure", show: count },
  { key: "why", title: "Why" },
];
const parts = [
  drawMap(byId("map")),
  drawTable(byId("files"), files.slice(0, data.listedFiles), [RISK, PATH, { key: "label", title: "Class" }, ...SCORES], data.sort),
  drawTable(
    byId("functions"), functions, [RISK, { key: "name", title: "Function", look: "name" }, PATH, ...SCORES], data.sort,
    data.moreFunctions ? `; ${count(data.moreFunctions)} that rank lower are not on this page` : "",
  ),
  drawTable(byId("findings"), findings, [
    { key: "level", title: "Level" }, PATH, { key: "message", title: "Finding" }, { key: "rule", title: "Rule" },
  ]),
  showQuotes(),
];

function filter() {
  const matches = matcher();
  for (const apply of parts) apply(matches);
}

for (const label of [...new Set(files.map((file) => file.label))].filter(Boolean).sort()) {
  add(byId("class"), "option", { value: label }, label);
}
byId("filters").addEventListener("input", filter);
filter();
