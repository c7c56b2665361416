// Adapts a chart to the page: dark colours, and talk mode's large type and thick lines.

export const look = { dark: false, talk: false, zoom: 1, dots: 1, swaps: new Map() };

/** Returns whether the charts must be drawn again. */
export function updateLook({ dark = look.dark, talk = look.talk, palette = null }) {
  const zoom = talk && innerWidth > 760 ? Math.min(2.4, Math.max(1.43, Math.min(innerHeight / 504, innerWidth / 896))) : 1;
  const dots = innerWidth > 760 ? zoom ** 0.7 : 0.75;
  const changed = dark !== look.dark || zoom !== look.zoom || dots !== look.dots;
  if (palette) look.swaps = new Map(Object.values(palette).map(([light, night]) => [light.join(), night.join()]));
  Object.assign(look, { dark, talk, zoom, dots });
  document.documentElement.style.setProperty("--wv-zoom", String(zoom));
  return changed;
}

const scaled = { font: ["size"], textfont: ["size"], tickfont: ["size"], line: ["width"], marker: ["size", "standoff"], uniformtext: ["minsize"], margin: ["l", "r", "t", "b"] };

// Always a copy, because plotly writes into what it is given.
export function styled(value, as = look, key = "", parent = "") {
  if (typeof value === "string") {
    if (!as.dark || !value.startsWith("rgba(")) return value;
    return value.replace(/\d+,\d+,\d+/, (light) => look.swaps.get(light) ?? light);
  }
  const factor = scaled[parent]?.includes(key) ? as[parent === "marker" ? "dots" : "zoom"] : 1;
  if (typeof value === "number") return value * factor;
  if (value instanceof Float64Array) return factor === 1 ? value : value.map((entry) => entry * factor);
  if (Array.isArray(value)) return value.map((entry) => styled(entry, as, key, parent));
  if (value === null || typeof value !== "object") return value;
  const copy = {};
  for (const name in value) copy[name] = styled(value[name], as, name, key);
  return copy;
}

/** A styled layout at a size in pixels. */
export function sized(layout, width, height) {
  const { xaxis, yaxis } = layout;
  const margin = { ...layout.margin, r: layout.margin.r > 0.3 * width ? 20 : layout.margin.r };
  if (!yaxis.scaleanchor) return { ...layout, margin, width, height };
  // Widen one axis until a unit is as long on both. plotly's own `scaleanchor` lapses when a chart is drawn again.
  const [across, up] = [width - margin.l - margin.r, height - margin.t - margin.b];
  const unit = Math.max((xaxis.range[1] - xaxis.range[0]) / across, (yaxis.range[1] - yaxis.range[0]) / up);
  const round = ([low, high], pixels) => [(low + high - unit * pixels) / 2, (low + high + unit * pixels) / 2];
  const axes = { xaxis: { ...xaxis, range: round(xaxis.range, across) }, yaxis: { ...yaxis, range: round(yaxis.range, up), scaleanchor: undefined } };
  return { ...layout, ...axes, margin, width, height };
}
