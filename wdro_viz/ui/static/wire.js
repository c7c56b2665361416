// The format of messages, and a helper for building elements.

function floats({ float64, shape }) {
  const text = atob(float64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const values = new Float64Array(bytes.buffer);
  if (!shape) return values;
  return Array.from({ length: shape[0] }, (_, row) => values.subarray(row * shape[1], (row + 1) * shape[1]));
}

function revive(value) {
  if (value === null || typeof value !== "object") return value;
  if (value.float64 !== undefined) return floats(value);
  for (const key in value) value[key] = revive(value[key]);
  return value;
}

export const decode = (json) => revive(JSON.parse(json));

export async function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

// Events are numbered, and Python reports the newest one it has applied.
let lastId = 0;
export const nextId = () => (lastId = Math.max(lastId + 1, Date.now()));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function iconButton(label, path, onclick) {
  const button = element("button", { type: "button", className: "wv-icon", title: label, onclick });
  button.setAttribute("aria-label", label);
  button.innerHTML = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${path}"/></svg>`;
  return button;
}
