// One panel: words, or a chart that plotly updates in place.
import { element, iconButton } from "./dom.js";
import { enableHandles } from "./handles.js";
import { look, styled } from "./look.js";
import { plotlyLoaded } from "./plotly.js";
import { CONFIG, saveMenu } from "./save.js";

const ICONS = {
  reset: "M3 8a5 5 0 1 0 1.6-3.7M3 2v3h3",
  full: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
};
const SMALLEST = 70; // pixels; plotly fails on less
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };

export class Panel {
  constructor(name, report) {
    this.name = name;
    this.content = this.latest = this.traces = this.view = this.outline = undefined;
    this.zoom = null; // { ranges, basis }: the user's own range for each axis, and the axes that they zoomed
    this.area = { w: 1, h: 1 };
    this.draws = this.moves = this.width = this.height = 0;
    this.words = element("div", { className: "wv-words wv-waiting", textContent: "Computing…" });
    this.title = element("span", { className: "wv-title" });
    /** @type {any} plotly adds to it */
    this.plot = element("div", { className: "wv-plot", ariaHidden: true }); // the stage carries the description
    this.stage = element("div", { className: "wv-stage", role: "img" }, this.plot);
    this.resetButton = Object.assign(iconButton("Reset zoom", ICONS.reset, () => this.resetZoom()), { hidden: true });
    const head = element("div", { className: "wv-head" }, this.title, this.resetButton, saveMenu(this), this.fullscreenButton());
    this.figure = element("figure", { className: "wv-figure", hidden: true }, head, this.stage);
    this.root = element("div", { className: "wv-panel" }, this.words, this.figure);
    this.root.dataset.panel = name;
    this.handles = enableHandles(this, report);
    this.watch = new ResizeObserver(() => {
      if (this.stage.clientWidth !== this.width || this.stage.clientHeight !== this.height) this.redraw();
    });
    this.watch.observe(this.stage);
  }

  fullscreenButton() {
    const toggle = () => (document.fullscreenElement ? document.exitFullscreen() : this.figure.requestFullscreen());
    return Object.assign(iconButton("Fullscreen", ICONS.full, toggle), { hidden: !document.fullscreenEnabled });
  }

  mark(isStale, isVeiled, caption) {
    this.caption = caption;
    this.root.classList.toggle("wv-stale", isStale);
    this.root.classList.toggle("wv-veiled", isVeiled);
    Object.assign(this.root, { ariaBusy: isStale, inert: isVeiled });
  }

  // With `later`, the browser first gets to paint the main chart.
  show(content, view, later) {
    this.latest = { content, view };
    const isCurrent = content === this.content && this.traces === content?.data && view === this.view;
    if (isCurrent || this.handles.held()) return;
    [this.content, this.traces, this.view] = [content, content?.data, view];
    [this.figure.hidden, this.words.hidden] = [!this.traces, Boolean(this.traces)];
    if (!this.traces) {
      this.words.className = `wv-words wv-${content?.style ?? "waiting"}`;
      this.words.innerHTML = content?.html ?? "Computing…"; // escaped in Python
      this.words.role = content?.style === "fault" ? "alert" : null;
      this.words.tabIndex = content?.style === "card" ? 0 : -1;
    } else if (later) {
      this.plot.dataset.drawn = false;
      requestAnimationFrame(() => setTimeout(() => this.content === content && this.update()));
    } else {
      this.update();
    }
  }

  /** Draw the user's own change to the traces, until `show` next brings Python's. */
  sketch(traces) {
    this.traces = traces;
    this.redraw();
  }

  /** Show what came while a marker was held. */
  catchUp() {
    this.show(this.latest.content, this.latest.view, false);
  }

  // Where only the points have moved, on fixed axes, plotly can skip the axes and the legend: most of its work.
  update() {
    const { layout } = this.content;
    const isSimple = layout.xaxis.range && layout.yaxis.range && this.traces.every((trace) => trace.type === "scatter");
    if (!isSimple || this.zoom || outlineOf(this) !== this.outline) return this.redraw();
    const [draws, moves] = [this.draws, ++this.moves];
    const landed = () => {
      // The move may land a tick late, on top of a newer drawing.
      if (draws !== this.draws) this.redraw();
      else if (moves === this.moves) this.plot.dataset.drawn = true;
    };
    this.plot.dataset.drawn = false;
    Plotly.animate(this.plot, { data: withIds(styled(this.traces)) }, AT_ONCE).then(landed, () => {}); // rejected if replaced
    this.describe();
  }

  describe() {
    const { title, description } = this.content;
    if (this.title.textContent !== title) this.title.textContent = this.title.title = title;
    this.stage.ariaLabel = `${title}. ${description}`;
    this.handles.update();
  }

  redraw() {
    if (!window.Plotly) return void plotlyLoaded.then(() => this.redraw());
    [this.width, this.height] = [this.stage.clientWidth, this.stage.clientHeight];
    this.outline = null;
    if (!this.traces || this.width < SMALLEST || this.height < SMALLEST) return;
    this.outline = outlineOf(this);
    const layout = { ...styled(this.content.layout), width: this.width, height: this.height };
    layout.legend.uirevision = this.view; // a hidden trace stays hidden
    layout.hoverlabel = { font: { size: 12 * look.zoom } };
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a finger scrolls the page
    // A zoom is kept whole while the axes under it stay as they were, and is otherwise dropped whole.
    if (this.zoom?.basis !== this.basisOf(this.zoom?.ranges ?? {})) this.zoom = null;
    for (const [name, range] of Object.entries(this.zoom?.ranges ?? {})) Object.assign(layout[name], { range: [...range], autorange: false });
    this.resetButton.hidden = !this.zoom;
    const isNew = !this.plot.on;
    // A new revision makes plotly draw everything. Its partial redraws can leave an axis where it was.
    const draw = (area) => {
      const config = { ...CONFIG, displayModeBar: false, doubleClick: false };
      Plotly.react(this.plot, withIds(styled(this.traces)), { ...toOneScale(layout, area), datarevision: ++this.draws }, config);
      return { ...this.plot._fullLayout._size };
    };
    // The legend's height, and so the plotting area, is known only once it is drawn.
    const assumed = this.area;
    this.area = draw(assumed);
    if (layout.yaxis.scaleanchor && (this.area.w !== assumed.w || this.area.h !== assumed.h)) draw(this.area);
    this.plot.dataset.drawn = true;
    this.describe();
    if (isNew) {
      this.plot.on("plotly_relayout", (changes) => this.noteZoom(changes));
      this.plot.on("plotly_doubleclick", () => this.resetZoom());
    }
  }

  // An axis with no range of its own follows the data.
  basisOf(ranges) {
    const { layout, data } = this.content;
    return JSON.stringify([this.view, ...Object.keys(ranges).map((name) => layout[name] && (layout[name].range ?? data))]);
  }

  noteZoom(changes) {
    if (!this.traces) return; // the chart went while the zoom was being dragged
    const ranges = { ...this.zoom?.ranges };
    for (const [name] of Object.keys(changes).map((key) => key.split("."))) {
      if (/^[xy]axis\d*$/.test(name)) ranges[name] = [...this.plot._fullLayout[name].range];
    }
    if (!Object.keys(ranges).length) return;
    this.zoom = { ranges, basis: this.basisOf(ranges) };
    this.redraw();
  }

  resetZoom() {
    this.zoom = null;
    this.redraw();
  }

  // Plotly.purge would break a drawing that is under way, and an SVG chart holds nothing outside its element.
  dispose() {
    this.content = this.traces = undefined;
    this.handles.dispose();
    this.watch.disconnect();
  }
}

// Widen one axis until a unit is as long on both. plotly's own `scaleanchor` lapses when a chart is drawn again.
function toOneScale(layout, { w, h }) {
  const { xaxis, yaxis } = layout;
  if (!yaxis.scaleanchor) return layout;
  const unit = Math.max((xaxis.range[1] - xaxis.range[0]) / w, (yaxis.range[1] - yaxis.range[0]) / h);
  const round = ([low, high], pixels) => [(low + high - unit * pixels) / 2, (low + high + unit * pixels) / 2];
  return {
    ...layout,
    xaxis: { ...xaxis, range: round(xaxis.range, w) },
    yaxis: { ...yaxis, range: round(yaxis.range, h), scaleanchor: undefined },
  };
}

// Everything about a chart but where its points are.
const outlineOf = ({ view, traces, content }) =>
  JSON.stringify([view, traces, content.layout], (key, value) => (key === "csv" ? 0 : ArrayBuffer.isView(value) ? value.byteLength > 0 : value));

// plotly knows a drawn trace by its id. Names carry numbers that change, so ids leave those out.
function withIds(traces) {
  const seen = {};
  for (const trace of traces) {
    const stem = (trace.uid ?? trace.name?.split(/[,(:]/)[0] ?? "").replace(/[^a-zA-Z]/g, "");
    trace.uid = `t${stem}${(seen[stem] = (seen[stem] ?? 0) + 1)}`;
  }
  return traces;
}
