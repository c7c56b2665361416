// Writes each trace's name beside it, near its end and clear of everything else. That takes the size on screen.
import { element } from "./dom.js";

const CELL = 3; // pixels
const MOST_ANCHORS = 22;
// Where a label's box may stand, as the side of its anchor, with what that costs.
const SIDES = [[1, 0, 0], [-0.9, -1, 1], [-0.9, 1, 1.5], [0, -1, 1], [0, 1, 1.5], [1, -1, 1.5], [1, 1, 2], [-1, 0, 2.5], [-1, -1, 1.5], [-1, 1, 2]];

const at = (values, index) => (typeof values === "object" ? values[index] : (values ?? 0));
const evenly = (items, most) => (items.length <= most ? items : Array.from({ length: most }, (_, k) => items[Math.round((k * (items.length - 1)) / (most - 1))]));
const opaque = (colour) => colour.replace(/[\d.]+\)$/, "1)");

export const axesOf = (full, { xaxis = "x" }) => [full[xaxis.replace("x", "xaxis")], full.yaxis];

/** Where a trace's point is drawn. A dot that rests on a curve stands off from it, upwards. */
export function pixelsOf(full, trace, index, x = trace.x[index], y = trace.y[index]) {
  const [across, up] = axesOf(full, trace);
  return [across._offset + across.c2p(x), up._offset + up.c2p(y) - at(trace.marker?.standoff, index)];
}

// Which cells hold ink, with running sums so that any box is counted at once.
class Ink {
  constructor({ width, height }) {
    this.columns = Math.ceil(width / CELL) + 1;
    this.rows = Math.ceil(height / CELL) + 1;
    this.sums = new Int32Array(this.columns * this.rows);
    this.lines = new Int32Array(this.columns * this.rows); // for each cell, a bit for each line through it
  }

  mark(x, y, reach = 0) {
    const [left, top, right, bottom] = this.cells([x - reach, y - reach, x + reach, y + reach]);
    for (let row = top; row < bottom; row++) this.sums.fill(1, (row + 1) * this.columns + left + 1, (row + 1) * this.columns + right + 1);
  }

  /** The lines through a place, after adding those of `bits`. */
  through(x, y, bits = 0) {
    const [column, row] = this.cells([x, y, x, y]);
    return (this.lines[row * this.columns + column] |= bits);
  }

  /** Whether a line other than `bit` crosses the way from one place to another. */
  isCrossed(x, y, toX, toY, bit) {
    const count = Math.ceil(Math.hypot(toX - x, toY - y) / (CELL / 1.5));
    for (let step = 0; step <= count; step++) if (this.through(x + ((toX - x) * step) / count, y + ((toY - y) * step) / count) & ~bit) return true;
    return false;
  }

  cells([left, top, right, bottom]) {
    const within = (pixels, count, more) => Math.min(Math.max(Math.floor(pixels / CELL) + more, 0), count - 1);
    return [within(left, this.columns, 0), within(top, this.rows, 0), within(right, this.columns, 1), within(bottom, this.rows, 1)];
  }

  total() {
    const { sums, columns } = this;
    for (let row = 1; row < this.rows; row++) {
      for (let index = row * columns + 1, line = 0; index < (row + 1) * columns; index++) sums[index] = (line += sums[index]) + sums[index - columns];
    }
  }

  within(box) {
    const [left, top, right, bottom] = this.cells(box);
    const sum = (column, row) => this.sums[row * this.columns + column];
    return sum(right, bottom) - sum(left, bottom) - sum(right, top) + sum(left, top);
  }
}

// Places a few pixels apart along a line, as far as it is in view.
function walk(points, { l, t, w, h }) {
  const steps = [];
  points.forEach((to, index) => {
    const from = points[index - 1] ?? to;
    let [start, end] = [0, 1];
    [[l, l + w], [t, t + h]].forEach((limits, axis) => {
      const shares = limits.map((limit, side) => (limit + side - 0.5 - from[axis]) / (to[axis] - from[axis]));
      [start, end] = [Math.max(start, Math.min(...shares)), Math.min(end, Math.max(...shares))];
    });
    if (!(start <= end)) return;
    const count = Math.ceil((Math.hypot(to[0] - from[0], to[1] - from[1]) * (end - start)) / CELL) || 1;
    for (let step = 0; step <= count; step++) steps.push(from.map((origin, axis) => origin + (to[axis] - origin) * (start + ((end - start) * step) / count)));
  });
  return steps;
}

// Marks a trace's ink, and gives the places that its label may stand by, best first, as [x, y, radius, bit].
function survey(full, trace, ink, bit) {
  if (trace.type !== "scatter" || trace.opacity === 0) return [];
  const { l, t, w, h } = full._size;
  const points = Array.from(trace.x, (_, index) => pixelsOf(full, trace, index));
  const steps = trace.mode.includes("lines") ? walk(points, full._size) : [];
  for (const [x, y] of trace.line?.width || (trace.name && trace.showlegend !== false) ? steps : []) {
    ink.mark(x, y);
    ink.through(x, y, bit);
  }
  const dots = (trace.marker ? points : [])
    .map(([x, y], index) => [x, y, at(trace.marker.size, index) / 2])
    .filter(([x, y, radius]) => radius && x > l - 9 && x < l + w + 9 && y > -9 && y < t + h + 9);
  for (const [x, y, radius] of dots) ink.mark(x, y, 0.8 * radius);
  if (!trace.mode.includes("lines") || trace.marker?.symbol === "arrow") return evenly(dots.sort((a, b) => b[2] - a[2] || b[0] - a[0]), MOST_ANCHORS);
  if (trace.fill === "toself" || steps[0]?.[0] < steps.at(-1)?.[0]) steps.sort((a, b) => a[0] - b[0]);
  return evenly(steps.reverse(), MOST_ANCHORS).map(([x, y]) => [x, y, 2, bit]);
}

function surveyShape(full, shape, ink) {
  const { t, h } = full._size;
  const [from, to] = [shape.x0, shape.x1].map((x) => full.xaxis._offset + full.xaxis.c2p(x));
  const steps = walk([[(from + to) / 2, t], [(from + to) / 2, t + h]], full._size);
  if (shape.type !== "line") return steps.slice(0, 30).map(([x, y]) => [x, y, -4]);
  for (const [x, y] of steps) ink.mark(x, y);
  return evenly(steps.reverse(), MOST_ANCHORS).map(([x, y]) => [x, y, 0]);
}

// Estimated, so that a label's place does not depend on which fonts have loaded.
function sizeOf(html, size) {
  const lines = html.split("<br>").map((line) => line.replace(/<[^>]*>/g, "").replace(/&[^;]+;/g, "x"));
  const ems = (line) => [...line].reduce((sum, letter) => sum + (/[ iljtfr.,:;'()]/.test(letter) ? 0.3 : /[mwMW%]/.test(letter) ? 0.82 : 0.54), 0);
  return [size * Math.max(...lines.map(ems)), size * 1.15 * lines.length];
}

function bestPlace(html, anchors, { full, ink, taken, size, right }) {
  const [width, height] = sizeOf(html, size);
  const { l, t, w, h } = full._size;
  let best = { cost: Infinity, box: null, side: 0, html };
  const consider = (left, top, side, cost) => {
    const box = [left, top, left + width, top + height];
    if (cost >= best.cost || left < l || top < 0 || box[2] > right || box[3] > t + h + 3) return;
    cost += 12 * ink.within(box) + 0.04 * ink.within([left - 9, top - 9, box[2] + 9, box[3] + 9]);
    for (const other of taken) if (left < other[2] + 9 && other[0] < box[2] + 9 && top < other[3] && other[1] < box[3]) cost += 2000;
    if (cost < best.cost) best = { cost, box, side, html };
  };
  anchors.forEach(([x, y, radius, bit], rank) => {
    // Where two lines run together, or another comes between, a label could be either's.
    const lateness = (12 * rank) / anchors.length + (bit && ink.isCrossed(x, y - 8, x, y + 8, bit) ? 16 : 0);
    for (const [gap, far] of [[radius + 5, 0], [radius + 17, 6]]) {
      for (const [across, up, cost] of SIDES) {
        const left = x + (Math.abs(across) === 1 ? across * gap : 0) + ((across - 1) * width) / 2;
        const [top, least] = [y + up * gap + ((up - 1) * height) / 2, cost + far + lateness + (rank && !up ? 2 : 0)];
        if (least >= best.cost) continue;
        const isParted = bit && ink.isCrossed(x + across * CELL, y + up * CELL, left + width / 2, top + height / 2, bit);
        consider(left, top, Math.round(across), least + (isParted ? 20 : 0));
      }
    }
    // In the margin, labels of curves that end close together make way for each other.
    if (rank || x < l + w - 30 || full.width - l - w < 60) return;
    for (let shift = -3 * height; shift <= 3 * height; shift += height / 6) consider(x + radius + 7, y + shift - height / 2, 1, (3 * Math.abs(shift)) / height);
  });
  return best;
}

/** The labels for a drawn chart, each as { html, colour, box, side, isCrowded }. `full` is plotly's full layout. */
export function placeLabels(full, traces, shapes = [], size = full.font.size) {
  const ink = new Ink(full);
  const corner = [0, 1, 2].map((line) => [full._size.l + 4, full._size.t + size * (1 + 1.2 * line), 0]);
  const wanted = traces.map((trace, index) => {
    const anchors = survey(full, trace, ink, 1 << index);
    const isNamed = trace.type === "scatter" && trace.name && trace.showlegend !== false;
    const colour = trace.line?.color ?? trace.fillcolor ?? trace.marker?.color;
    // A name with a colon says why there may be nothing to see.
    return isNamed && { texts: [trace.meta?.label, trace.name], colour, anchors: !anchors.length && trace.name.includes(": ") ? corner : anchors };
  });
  for (const shape of shapes) {
    const anchors = surveyShape(full, shape, ink);
    if (shape.name) wanted.push({ texts: [shape.name], colour: shape.line.color ?? shape.fillcolor, anchors });
  }
  ink.total();
  const hasColourBar = traces.some((trace) => trace.colorbar);
  const scene = { full, ink, taken: [], size, right: full.width - (hasColourBar ? full._size.r : 0) };
  const labels = [];
  const inTurn = wanted.filter((each) => each && each.anchors.length);
  for (const { texts, colour, anchors } of inTurn.sort((a, b) => Number(a.anchors.length > 3) - Number(b.anchors.length > 3) || a.anchors[0][1] - b.anchors[0][1])) {
    const tried = texts.filter(Boolean).map((html, shorter) => ({ shorter, ...bestPlace(html, anchors, scene) }));
    const [best] = tried.sort((a, b) => a.cost + 30 * a.shorter - b.cost - 30 * b.shorter);
    if (!best.box) continue;
    scene.taken.push(best.box);
    labels.push({ ...best, colour: opaque(colour), isCrowded: ink.within(best.box) > 0 });
  }
  return labels;
}

export function drawLabels(layer, labels) {
  const made = labels.map(({ html, colour, box: [left, top, right], side, isCrowded }) => {
    // Python escapes users' text. This keeps to the tags that plotly itself would draw.
    const label = element("span", { className: isCrowded ? "wv-crowded" : "", innerHTML: html.replace(/<(?!\/?(br|su[bp]|i)>)/g, "&lt;") });
    const share = (1 - side) / 2;
    label.style.cssText = `color:${colour};left:${left + share * (right - left)}px;top:${top}px;translate:${-100 * share}%;text-align:${["right", "center", "left"][side + 1]}`;
    return label;
  });
  layer.replaceChildren(...made);
}

/** The same labels as plotly's own annotations, for a saved chart. */
export function asAnnotations(full, labels) {
  return labels.map(({ html, colour, box: [left, top, right, bottom], side, isCrowded }) => {
    const place = [left + ((1 - side) / 2) * (right - left), (top + bottom) / 2];
    const axes = [full.xaxis, full.yaxis];
    const inside = axes.map((axis, index) => Math.min(Math.max(place[index] - axis._offset, 1), axis._length - 1));
    const [x, y] = axes.map((axis, index) => axis.p2l(inside[index]));
    const [xshift, yshift] = axes.map((axis, index) => (place[index] - axis._offset - inside[index]) * (index ? -1 : 1));
    const xanchor = ["right", "center", "left"][side + 1];
    const ground = isCrowded ? full.paper_bgcolor : undefined;
    return { text: html, x, y, xshift, yshift, xanchor, yanchor: "middle", align: xanchor, showarrow: false, borderpad: 0, bgcolor: ground, font: { color: colour } };
  });
}
