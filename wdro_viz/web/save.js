// Save a chart as a picture, as a page that works offline, or as its numbers.
import { download, dropdown, element, iconButton } from "./dom.js";
import { asAnnotations, placeLabels } from "./labels.js";
import { look, sized, styled } from "./look.js";
import { plotlyUrl } from "./plotly.js";

export const CONFIG = { displaylogo: false, showSendToCloud: false, modeBarButtonsToRemove: ["sendChartToCloud"], showTips: false };
const ICON = "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10";

const escaped = (text) => element("p", { textContent: text }).innerHTML;
const plainText = (html) => new DOMParser().parseFromString(html, "text/html").body.textContent;

const save = (panel, extension, blob) => download(`wdro-viz-${panel.name}.${extension}`, blob);

// Each size lays the chart out afresh, so that its type suits the place. `pixels` is a PNG's width.
const SIZES = {
  "As on screen": (panel) => ({ ...look, width: Math.max(panel.width, 900 * look.zoom), height: Math.max(panel.height, 480 * look.zoom) }),
  "Paper column": () => ({ dark: false, zoom: 1, dots: 0.75, width: 420, height: 315, pixels: 1950, inches: 3.25 }),
  Slide: () => ({ dark: look.dark, zoom: 1.7, dots: 1.5, width: 1280, height: 720, pixels: 2560 }),
};
const choice = { size: "As on screen", hasTitle: true }; // shared by all the charts

const wrapped = (text, letters) => (text.match(new RegExp(`\\S.{0,${Math.floor(letters)}}(?= |$)|\\S+`, "g")) ?? []).map(escaped);

// The title that the page shows, over the settings that made the chart.
function entitled(layout, { content, caption }, { width, zoom }) {
  const [lines, small] = [wrapped(content.title, width / zoom / 9.4), wrapped(`${content.gloss} ${caption}`, width / zoom / 6.4)];
  const title = { text: lines.join("<br>"), x: 0.01, y: 1, yref: "container", yanchor: "top", pad: { t: 22 * zoom }, font: { size: 16 * zoom, weight: 600 } };
  title["subtitle"] = { text: small.join("<br>"), font: { size: 12 * zoom } };
  return { ...layout, title, margin: { ...layout.margin, t: (36 + 20 * lines.length + 16 * small.length) * zoom } };
}

// The chart as it stands, zoom included, with its labels placed for the size that it is saved at.
async function arranged(panel, size) {
  const [data, bare] = [styled(panel.content.data, size), panel.layoutAs(size)];
  // A saved picture cannot load the page's font, and must be laid out in the one that it is drawn in.
  bare.font.family = "Arial, Helvetica, sans-serif";
  const layout = sized(choice.hasTitle ? entitled(bare, panel, size) : bare, size.width, size.height);
  const { _fullLayout: full } = await Plotly.newPlot(element("div"), data, layout, { staticPlot: true });
  const labels = placeLabels(full, data, layout.shapes, 1.05 * full.font.size);
  return { data, layout: { ...layout, annotations: asAnnotations(full, labels) } };
}

async function saveImage(panel, format) {
  const size = SIZES[choice.size](panel);
  const { width, height, pixels = 2 * width, inches } = size;
  const image = await fetch(await Plotly.toImage(await arranged(panel, size), { format, width, height, scale: format === "png" ? pixels / width : 1 }));
  if (format === "png" || !inches) return save(panel, format, await image.blob());
  const text = (await image.text()).replace(/width="\d+" height="\d+"/, `width="${inches}in" height="${(inches * height) / width}in"`);
  save(panel, format, new Blob([text], { type: "image/svg+xml" }));
}

async function savePage(panel) {
  const reply = await fetch(plotlyUrl).catch(() => null);
  if (!reply?.ok) return alert("The chart could not be saved, as part of the app did not load. Reload the page, and try again.");
  const library = await reply.text();
  const { data, layout } = await arranged(panel, SIZES[choice.size](panel));
  const yaxis = { ...layout.yaxis, scaleanchor: panel.content.layout.yaxis.scaleanchor };
  const filling = choice.size === "As on screen" && { width: undefined, height: undefined, yaxis };
  const figure = { data, layout: { ...layout, ...filling }, config: { ...CONFIG, responsive: Boolean(filling) } };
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
  const size = element("select", { onchange: () => (choice.size = size.value) }, ...Object.keys(SIZES).map((name) => new Option(name)));
  const title = element("input", { type: "checkbox", onchange: () => (choice.hasTitle = title.checked) });
  const formats = Object.entries(FORMATS).map(([textContent, saveAs]) => element("button", { type: "button", textContent, onclick: () => saveAs(panel) }));
  const options = [element("label", {}, "Size", size), element("label", {}, title, "With its title")];
  const opener = iconButton("Save chart", ICON);
  opener.addEventListener("click", () => ([size.value, title.checked] = [choice.size, choice.hasTitle]));
  return dropdown(opener, element("div", { className: "wv-menu wv-save" }, ...options, ...formats));
}
