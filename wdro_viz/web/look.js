// Adapts a chart to the page: dark colours, and talk mode's large type and thick lines.

export const look = { dark: false, talk: false, zoom: 1, swaps: new Map() };

/** Returns whether the charts must be drawn again. */
export function updateLook({ dark = look.dark, talk = look.talk, palette = null }) {
  const zoom = talk && innerWidth > 760 ? Math.min(2.1, Math.max(1.3, innerHeight / 540)) : 1;
  const changed = dark !== look.dark || zoom !== look.zoom;
  if (palette) look.swaps = new Map(Object.values(palette).map(([light, night]) => [light.join(), night.join()]));
  Object.assign(look, { dark, talk, zoom });
  return changed;
}

const scaled = { font: ["size"], textfont: ["size"], tickfont: ["size"], line: ["width"], marker: ["size"], margin: ["l", "r", "t", "b"] };

// Always a copy, because plotly writes into what it is given.
export function styled(value, key = "", parent = "") {
  if (typeof value === "string") {
    if (!look.dark || !value.startsWith("rgba(")) return value;
    return value.replace(/\d+,\d+,\d+/, (light) => look.swaps.get(light) ?? light);
  }
  const factor = scaled[parent]?.includes(key) ? look.zoom : 1;
  if (typeof value === "number") return value * factor;
  if (value instanceof Float64Array) return factor === 1 ? value : value.map((entry) => entry * factor);
  if (Array.isArray(value)) return value.map((entry) => styled(entry, key, parent));
  if (value === null || typeof value !== "object") return value;
  const copy = {};
  for (const name in value) copy[name] = styled(value[name], name, key);
  return copy;
}
