// Save a chart as a picture, as a page that works offline, or as its numbers.
import { look } from "./look.js";
import { element } from "./wire.js";

export const CONFIG = { displaylogo: false, showSendToCloud: false, modeBarButtonsToRemove: ["sendChartToCloud"], showTips: false };

const escaped = (text) => element("p", { textContent: text }).innerHTML;
const plainText = (html) => new DOMParser().parseFromString(html, "text/html").body.textContent;

function download(panel, extension, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `wdro-viz-${panel.name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The chart as it stands, zoom included, with the title that the page shows above it.
function titled({ plot, content, settings }) {
  const title = { text: escaped(content.title), x: 0.01, y: 0.96, yref: "container", yanchor: "top", font: { size: 15 * look.zoom } };
  title.subtitle = { text: escaped(settings), font: { size: 11 * look.zoom } };
  const margin = { ...plot.layout.margin, t: 90 * look.zoom };
  const legend = { ...plot.layout.legend, yref: "paper", yanchor: "bottom" };
  return { data: plot.data, layout: { ...plot.layout, title, margin, legend, width: undefined, height: undefined } };
}

async function saveImage(panel, format) {
  const size = { width: Math.max(panel.width, 900), height: Math.max(panel.height, 480), scale: format === "png" ? 2 : 1 };
  const image = await fetch(await Plotly.toImage(titled(panel), { format, ...size }));
  download(panel, format, await image.blob());
}

async function savePage(panel) {
  const library = await (await fetch(window.wdroViz.plotlyUrl)).text();
  const figure = { ...titled(panel), config: { ...CONFIG, responsive: true } };
  const json = JSON.stringify(figure, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value));
  const page = `<!doctype html><html lang="en"><meta charset="utf-8"><title>${escaped(panel.content.title)}</title>
<body style="margin:0"><div id="chart" style="height:100vh"></div><script>${library}</script>
<script>Plotly.newPlot("chart", ${json.replaceAll("<", "\\u003c")})</script></body></html>`;
  download(panel, "html", new Blob([page], { type: "text/html" }));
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
  download(panel, "csv", new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
}

export const FORMATS = {
  SVG: (panel) => saveImage(panel, "svg"),
  PNG: (panel) => saveImage(panel, "png"),
  HTML: savePage,
  CSV: saveNumbers,
};
