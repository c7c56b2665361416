// Save a chart as a picture, as a page that works offline, or as its numbers.
import { download, element, iconButton } from "./dom.js";
import { look } from "./look.js";
import { plotlyUrl } from "./plotly.js";

export const CONFIG = { displaylogo: false, showSendToCloud: false, modeBarButtonsToRemove: ["sendChartToCloud"], showTips: false };
const ICON = "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10";

const escaped = (text) => element("p", { textContent: text }).innerHTML;
const plainText = (html) => new DOMParser().parseFromString(html, "text/html").body.textContent;

const save = (panel, extension, blob) => download(`wdro-viz-${panel.name}.${extension}`, blob);

// The chart as it stands, zoom included, under the title that the page shows. The legend goes below, where it can wrap.
function titled({ plot, content, caption }) {
  const lines = caption.match(/.{1,110}(?:, |$)/g) ?? [];
  const title = { text: escaped(content.title), x: 0.01, y: 1, yref: "container", yanchor: "top", pad: { t: 22 * look.zoom }, font: { size: 15 * look.zoom } };
  title["subtitle"] = { text: lines.map(escaped).join("<br>"), font: { size: 11 * look.zoom } };
  const margin = { ...plot.layout.margin, t: (62 + 15 * lines.length) * look.zoom };
  const legend = { ...plot.layout.legend, y: -0.15, yref: "paper", yanchor: "top" };
  // A saved picture cannot load the page's font, and must be laid out in the one that it is drawn in.
  const font = { ...plot.layout.font, family: "Arial, Helvetica, sans-serif" };
  const yaxis = { ...plot.layout.yaxis, scaleanchor: content.layout.yaxis.scaleanchor };
  return { data: plot.data, layout: { ...plot.layout, yaxis, title, margin, legend, font, width: undefined, height: undefined } };
}

async function saveImage(panel, format) {
  const size = { width: Math.max(panel.width, 900 * look.zoom), height: Math.max(panel.height, 480 * look.zoom), scale: format === "png" ? 2 : 1 };
  const image = await fetch(await Plotly.toImage(titled(panel), { format, ...size }));
  save(panel, format, await image.blob());
}

async function savePage(panel) {
  const library = await (await fetch(plotlyUrl)).text();
  const figure = { ...titled(panel), config: { ...CONFIG, responsive: true } };
  const json = JSON.stringify(figure, (_, value) => (value instanceof Float64Array ? Array.from(value) : value));
  const page = `<!doctype html><html lang="en"><meta charset="utf-8"><title>${escaped(panel.content.title)}</title>
<body style="margin:0"><div id="chart" style="height:100vh"></div><script>${library}</script>
<script>Plotly.newPlot("chart", ${json.replaceAll("<", "\\u003c")})</script></body></html>`;
  save(panel, "html", new Blob([page], { type: "text/html" }));
}

function rowsOf(trace, layout) {
  const panelTitle = layout.xaxis2 ? ` [${layout[(trace.xaxis ?? "x").replace("x", "xaxis")].title.text}]` : "";
  const series = plainText((trace.name ?? trace.type) + panelTitle);
  if (trace.z && !trace.meta?.csv) {
    return trace.z.flatMap((line, j) => Array.from(line, (z, i) => ({ series, x: trace.x[i], y: trace.y[j], z })));
  }
  const columns = Object.entries(trace.meta?.csv ?? { x: trace.x, y: trace.y });
  const rows = Array.from(columns[0][1], (_, at) => Object.fromEntries([["series", series], ...columns.map(([name, values]) => [name, values[at]])]));
  return rows.filter((row) => !Number.isNaN(row.x));
}

// A leading apostrophe keeps a spreadsheet from running text as a formula.
function cell(value) {
  if (typeof value !== "string") return value === undefined || Number.isNaN(value) ? "" : value;
  return `"${value.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

function saveNumbers(panel) {
  const { data, layout } = panel.content;
  const rows = data.filter((trace) => trace.name || trace.z).flatMap((trace) => rowsOf(trace, layout));
  const header = [...new Set(["series", ...rows.flatMap(Object.keys)])];
  const lines = [header, ...rows.map((row) => header.map((name) => row[name]))].map((line) => line.map(cell).join(","));
  save(panel, "csv", new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
}

const FORMATS = {
  SVG: (panel) => saveImage(panel, "svg"),
  PNG: (panel) => saveImage(panel, "png"),
  HTML: savePage,
  CSV: saveNumbers,
};

export function saveMenu(panel) {
  const list = element("div", { className: "wv-menu" });
  const closeOutside = (event) => menu.contains(event.target) || show(false);
  const show = (isOpen) => {
    list.hidden = !isOpen;
    opener.ariaExpanded = isOpen;
    for (const type of ["pointerdown", "focusin"]) document[isOpen ? "addEventListener" : "removeEventListener"](type, closeOutside);
  };
  const close = () => {
    opener.focus();
    show(false);
  };
  const opener = iconButton("Save chart", ICON, () => show(list.hidden));
  for (const [textContent, saveAs] of Object.entries(FORMATS)) {
    const onclick = () => {
      close();
      saveAs(panel);
    };
    list.append(element("button", { type: "button", textContent, onclick }));
  }
  const menu = element("div", { className: "wv-save" }, opener, list);
  menu.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  show(false);
  return menu;
}
