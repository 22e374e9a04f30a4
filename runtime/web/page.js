// The live page of --serve. Data reaches the document only as text nodes.
"use strict";

/** @typedef {{id: number, title: string, place: string, text: string, verdict: string, feeders: number[],
 *             rows: number, bytes: number, nanos: number, rate: number}} Step */
/** @typedef {{name: string, verdict: string}} View */
/** @typedef {{section: Element, sort: string, shown: string}} Panel */
/** @typedef {{program: string, ticks: number, rejects: number, views: View[], operators: Step[]}} Plan */

const PAGE_ROWS = 15;
const LINES_SHOWN = 8;
const token = decodeURIComponent(location.hash.replace(/^#(token=)?/, ""));
/** @type {Map<string, Panel>} */
const panels = new Map();
/** @type {{plan: Plan, time: number} | null} */
let latest = null;
let chosenLine = "";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {number} value */
const count = (value) => Math.round(value).toLocaleString("en");
/** @param {number} nanos */
const duration = (nanos) => (nanos >= 1e9 ? `${(nanos / 1e9).toFixed(1)} s` : `${(nanos / 1e6).toFixed(1)} ms`);
/** @param {Step} step */
const lineOf = (step) => step.place.replace(/:\d+$/, "");

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function element(tag, attributes, ...children) {
  const space = tag.startsWith("svg:") ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
  const made = document.createElementNS(space, tag.replace("svg:", ""));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {string} path */
async function get(path) {
  const response = await fetch(path, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (response.status === 401) throw new Error("This server needs its token: add #token=… to the address, and reload.");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {Step[]} steps @param {"nanos" | "bytes"} key */
const total = (steps, key) => steps.reduce((sum, step) => sum + step[key], 0);

/** @param {Step[]} steps */
function showLines(steps) {
  /** @type {Map<string, Step[]>} */
  const lines = new Map();
  for (const step of steps) lines.set(lineOf(step), [...(lines.get(lineOf(step)) ?? []), step]);
  const all = { nanos: total(steps, "nanos") || 1, bytes: total(steps, "bytes") || 1 };
  /** @param {Step[]} own */
  const weight = (own) => total(own, "nanos") / all.nanos + total(own, "bytes") / all.bytes;
  /** @param {Step[]} own @param {"nanos" | "bytes"} key @param {string} colour @param {(value: number) => string} spell */
  const cell = (own, key, colour, spell) => {
    const style = `width: ${(110 * total(own, key)) / all[key]}px; background: var(${colour})`;
    return element("td", {}, element("span", { class: "bar", style }), total(own, key) ? spell(total(own, key)) : "");
  };
  const rows = [...lines]
    .sort((a, b) => weight(b[1]) - weight(a[1]))
    .filter(([line], rank) => rank < LINES_SHOWN || line === chosenLine)
    .map(([line, own]) =>
      element(
        "tr",
        { class: line === chosenLine ? "chosen" : "" },
        element("td", {}, line.replace(/^.*\//, "")),
        cell(own, "nanos", "--time", duration),
        cell(own, "bytes", "--size", size),
        element("td", { class: "number" }, count(Math.max(...own.map((step) => step.rate)))),
        element("td", { class: "source" }, own.find((step) => step.text)?.text ?? ""),
      ),
    );
  byId("lines").replaceChildren(...rows);
}

/** Each step stands one row below the lowest that feeds it, and near them.
 * @param {Step[]} steps */
function layOut(steps) {
  const known = new Map(steps.map((step) => [step.id, step]));
  /** @type {Map<number, {row: number, column: number}>} */
  const places = new Map();
  const [seen, taken] = [new Set(), new Set()];
  /** @param {number} id */
  function place(id) {
    if (seen.has(id)) return;
    seen.add(id);
    const feeders = known.get(id)?.feeders ?? [];
    feeders.forEach(place);
    const above = feeders.flatMap((feeder) => places.get(feeder) ?? []);
    const row = Math.max(-1, ...above.map((at) => at.row)) + 1;
    let column = above.length ? Math.min(...above.map((at) => at.column)) : 0;
    while (taken.has(`${row} ${column}`)) column += 1;
    taken.add(`${row} ${column}`);
    places.set(id, { row, column });
  }
  steps.forEach((step) => place(step.id));
  return (/** @type {number} */ id) => {
    const { row, column } = places.get(id) ?? { row: 0, column: 0 };
    return { x: 4 + column * 270, y: 4 + row * 62 };
  };
}

/** @param {Step[]} steps */
function showGraph(steps) {
  const [WIDTH, HEIGHT] = [240, 40];
  const at = layOut(steps);
  const most = { nanos: Math.max(1, ...steps.map((s) => s.nanos)), bytes: Math.max(1, ...steps.map((s) => s.bytes)) };
  const edges = steps.flatMap((step) =>
    step.feeders.map((feeder) => {
      const [from, to] = [at(feeder), at(step.id)];
      const [x1, y1, x2] = [from.x + WIDTH / 2, from.y + HEIGHT, to.x + WIDTH / 2];
      return element("svg:path", { d: `M${x1} ${y1} C${x1} ${y1 + 18} ${x2} ${to.y - 18} ${x2} ${to.y}` });
    }),
  );
  const boxes = steps.map((step) => {
    const frame = { width: WIDTH, height: HEIGHT, rx: 5 };
    const figures = [`${count(step.rate)}/s`, step.nanos && duration(step.nanos), step.bytes && size(step.bytes)];
    const box = element(
      "svg:g",
      { transform: `translate(${at(step.id).x} ${at(step.id).y})` },
      element("svg:title", {}, `${step.title} at ${step.place}: ${count(step.rows)} rows`),
      element("svg:rect", { ...frame, fill: "var(--paper)" }),
      element("svg:rect", {
        ...frame,
        fill: "var(--time)",
        "fill-opacity": (0.45 * step.nanos) / most.nanos,
        stroke: step.bytes ? "var(--size)" : "var(--rule)",
        "stroke-width": 1 + (4 * step.bytes) / most.bytes,
      }),
      element("svg:text", { x: 9, y: 16 }, step.title.slice(0, 26)),
      element("svg:text", { x: WIDTH - 9, y: 16, class: "detail", "text-anchor": "end" }, `line ${lineOf(step).replace(/^.*:/, "")}`),
      element("svg:text", { x: 9, y: 32, class: "detail" }, [...figures, step.verdict].filter(Boolean).join(" · ")),
    );
    box.addEventListener("pointerdown", () => {
      chosenLine = lineOf(step);
      showLines(steps);
      byId("lines").querySelector(".chosen")?.scrollIntoView({ block: "center" });
    });
    return box;
  });
  const width = Math.max(0, ...steps.map((step) => at(step.id).x)) + WIDTH + 4;
  const height = Math.max(0, ...steps.map((step) => at(step.id).y)) + HEIGHT + 4;
  byId("graph").replaceChildren(element("svg:svg", { width, height }, ...edges, ...boxes));
}

/** @param {View} view */
async function showView(view) {
  const panel = panels.get(view.name) ?? { section: byId("views").appendChild(element("section", {})), sort: "", shown: "" };
  panels.set(view.name, panel);
  const query = new URLSearchParams({ format: "cells", limit: String(PAGE_ROWS), ...(panel.sort && { sort: panel.sort }) });
  const response = await get(`views/${encodeURIComponent(view.name)}?${query}`);
  drawView(view, panel, query, await response.text(), Number(response.headers.get("X-Total-Count")));
}

/** @param {View} view @param {Panel} panel @param {URLSearchParams} query @param {string} text @param {number} rowCount */
function drawView(view, panel, query, text, rowCount) {
  if (panel.shown === `${query} ${rowCount} ${text}`) return;
  panel.shown = `${query} ${rowCount} ${text}`;
  const [columns, ...rows] = /** @type {string[][]} */ (JSON.parse(text));
  const kinds = columns.map((_, i) => ({ class: rows.every((row) => /^-?[\d.e]*$/.test(row[i])) ? "number" : "" }));
  const headings = columns.map((name, i) => {
    const button = element("button", {}, name + (panel.sort === name ? " ↑" : panel.sort === `-${name}` ? " ↓" : ""));
    button.addEventListener("click", () => {
      panel.sort = panel.sort === `-${name}` ? name : `-${name}`;
      showView(view);
    });
    return element("th", kinds[i], button);
  });
  const extent = `${rowCount > rows.length ? `${rows.length} of ` : ""}${count(rowCount)} row${rowCount === 1 ? "" : "s"}`;
  const body = rows.map((row) => element("tr", {}, ...row.map((cell, i) => element("td", kinds[i], cell))));
  panel.section.replaceChildren(
    element("h3", {}, view.name, element("small", {}, extent), element("small", { class: view.verdict }, view.verdict)),
    element("table", {}, element("tr", {}, ...headings), ...body),
  );
}

async function refresh() {
  const plan = /** @type {Plan} */ (await (await get("plan")).json());
  const time = performance.now();
  const before = new Map(latest?.plan.operators.map((step) => [step.id, step.rows]));
  const seconds = latest ? (time - latest.time) / 1000 : 1;
  for (const step of plan.operators) step.rate = Math.max(0, step.rows - (before.get(step.id) ?? step.rows)) / seconds;
  latest = { plan, time };
  document.title = byId("program").textContent = plan.program.replace(/^.*\//, "");
  const spent = `${duration(total(plan.operators, "nanos"))} of work · ${size(total(plan.operators, "bytes"))} stored`;
  byId("status").textContent = `${count(plan.ticks)} ticks · ${spent} · ${count(plan.rejects)} rejected`;
  showLines(plan.operators);
  showGraph(plan.operators);
  if (!plan.views.length) byId("views").textContent = "This program has no view.";
  for (const view of plan.views) await showView(view);
}

async function keepFresh() {
  try {
    await refresh();
    byId("status").className = "";
  } catch (error) {
    byId("status").className = "failed";
    byId("status").textContent = error instanceof TypeError ? "The program does not answer." : String(error);
  }
  setTimeout(keepFresh, 700);
}

keepFresh();
