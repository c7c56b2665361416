// One panel: words, or a chart that plotly updates in place.
import { afterPaint, element, iconButton } from "./dom.js";
import { enableHandles } from "./handles.js";
import { drawLabels, placeLabels } from "./labels.js";
import { look, sized, styled } from "./look.js";
import { plotlyLoaded } from "./plotly.js";
import { CONFIG, saveMenu } from "./save.js";
import { linkTerms } from "./terms.js";

const ICONS = {
  reset: "M3 8a5 5 0 1 0 1.6-3.7M3 2v3h3",
  full: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
};
const SMALLEST = 12; // pixels inside the margins; plotly fails on less
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };

export class Panel {
  constructor(name, report) {
    this.name = name;
    this.content = this.latest = this.traces = this.view = this.outline = undefined;
    this.zoom = null; // { ranges, basis }: the user's own range for each axis, and the axes that they zoomed
    this.heading = "";
    this.draws = this.moves = this.width = this.height = 0;
    this.words = element("div", { className: "wv-words wv-waiting", textContent: "Computing…" });
    this.title = element("span", { className: "wv-title" });
    /** @type {any} plotly adds to it */
    this.plot = element("div", { className: "wv-plot", ariaHidden: true }); // the stage carries the description
    this.labels = element("div", { className: "wv-labels", ariaHidden: true });
    this.stage = element("div", { className: "wv-stage", role: "img" }, this.plot, this.labels);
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
    if (!window.Plotly) plotlyLoaded.then(() => (this.latest?.later ? afterPaint(() => this.redraw()) : this.redraw()));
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
    this.latest = { content, view, later };
    const isCurrent = content === this.content && this.traces === content?.data && view === this.view;
    if (isCurrent || this.handles.held()) return;
    [this.content, this.traces, this.view] = [content, content?.data, view];
    [this.figure.hidden, this.words.hidden] = [!this.traces, Boolean(this.traces)];
    if (this.traces) this.entitle();
    if (!this.traces) {
      this.words.className = `wv-words wv-${content?.style ?? "waiting"}`;
      this.words.innerHTML = content?.html ?? "Computing…"; // escaped in Python
      if (content?.style !== "fault") linkTerms(this.words);
      this.words.role = content?.style === "fault" ? "alert" : null;
      this.words.tabIndex = content?.style === "card" ? 0 : -1;
    } else if (later) {
      this.plot.dataset.drawn = false;
      afterPaint(() => this.content === content && this.update());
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

  // Where only the points have moved, on fixed axes, plotly can skip the axes: most of its work.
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
    const data = withIds(styled(this.traces));
    Plotly.animate(this.plot, { data }, AT_ONCE).then(landed, () => {}); // rejected if replaced
    this.annotate(data);
  }

  entitle() {
    const { title, gloss, description } = this.content;
    this.stage.ariaLabel = `${title.replace(/[^?]$/, "$&.")} ${description}`;
    if (this.heading === (this.heading = title + gloss)) return;
    this.title.replaceChildren(element("b", { textContent: title }), " ", element("span", { textContent: gloss }));
    linkTerms(this.title);
  }

  annotate(data) {
    drawLabels(this.labels, placeLabels(this.plot._fullLayout, data, this.plot.layout.shapes));
    this.handles.update();
  }

  /** The layout in a look, with the user's zoom. */
  layoutAs(as) {
    const layout = styled(this.content.layout, as);
    for (const [name, range] of Object.entries(this.zoom?.ranges ?? {})) Object.assign(layout[name], { range: [...range], autorange: false });
    return layout;
  }

  redraw() {
    if (!window.Plotly) return;
    [this.width, this.height] = [this.stage.clientWidth, this.stage.clientHeight];
    this.outline = null;
    if (!this.traces) return;
    // A zoom is kept whole while the axes under it stay as they were, and is otherwise dropped whole.
    if (this.zoom?.basis !== this.basisOf(this.zoom?.ranges ?? {})) this.zoom = null;
    this.resetButton.hidden = !this.zoom;
    const layout = sized(this.layoutAs(look), this.width, this.height);
    const { l, r, t, b } = layout.margin;
    if (Math.min(this.width - l - r, this.height - t - b) < SMALLEST) return;
    this.outline = outlineOf(this);
    layout.hoverlabel = { font: { size: layout.font.size } };
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a finger scrolls the page
    const [isNew, data] = [!this.plot.on, withIds(styled(this.traces))];
    // A new revision makes plotly draw everything. Its partial redraws can leave an axis where it was.
    Plotly.react(this.plot, data, { ...layout, datarevision: ++this.draws }, { ...CONFIG, displayModeBar: false, doubleClick: false });
    this.plot.dataset.drawn = true;
    this.annotate(data);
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

// Everything about a chart but where its points are.
const outlineOf = ({ view, traces, content }) =>
  JSON.stringify([view, traces, content.layout], (key, value) => (key === "csv" || key === "label" ? 0 : ArrayBuffer.isView(value) ? value.byteLength > 0 : value));

// plotly knows a drawn trace by its id. Names carry numbers that change, so ids leave those out.
function withIds(traces) {
  const seen = {};
  for (const trace of traces) {
    const stem = (trace.uid ?? trace.name?.split(/[,(:]/)[0] ?? "").replace(/[^a-zA-Z]/g, "");
    trace.uid = `t${stem}${(seen[stem] = (seen[stem] ?? 0) + 1)}`;
  }
  return traces;
}
