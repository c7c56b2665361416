// The format of messages. visit/wire.py writes them.

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function floats({ float64, shape }) {
  const values = new Float64Array(bytesOf(float64).buffer);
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

export function inflate(base64) {
  return new Response(new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

export function toBase64(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}
