// One panel: words, or a chart that plotly updates in place.
import { enableHandles } from "./handles.js";
import { look, styled } from "./look.js";
import { CONFIG, FORMATS } from "./save.js";
import { element, iconButton } from "./wire.js";

const ICONS = {
  reset: "M3 8a5 5 0 1 0 1.6-3.7M3 2v3h3",
  save: "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  full: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
};

const SMALLEST = 70; // pixels; plotly fails on less

export class Panel {
  constructor(name, report) {
    this.name = name;
    this.resets = this.draws = 0;
    this.words = element("div", { className: "wv-words wv-waiting", textContent: "Computing…" });
    this.title = element("span", { className: "wv-title" });
    this.plot = element("div", { className: "wv-plot" });
    this.plot.setAttribute("aria-hidden", true); // the stage carries the description
    this.stage = element("div", { className: "wv-stage" }, this.plot);
    this.stage.setAttribute("role", "img");
    this.resetButton = iconButton("Reset zoom", ICONS.reset, () => this.resetZoom());
    this.resetButton.hidden = true;
    const head = element("div", { className: "wv-head" }, this.title, this.resetButton, this.saveMenu(), this.fullscreenButton());
    this.figure = element("figure", { className: "wv-figure", hidden: true }, head, this.stage);
    this.root = element("div", { className: "wv-panel" }, this.words, this.figure);
    this.root.dataset.panel = name;
    this.handles = enableHandles(this, report);
    this.watch = new ResizeObserver(([{ contentRect }]) => {
      if (Math.floor(contentRect.width) !== this.width || Math.floor(contentRect.height) !== this.height) this.redraw();
    });
    this.watch.observe(this.stage);
  }

  saveMenu() {
    const list = element("div", { className: "wv-menu", hidden: true });
    const show = (open) => {
      list.hidden = !open;
      opener.setAttribute("aria-expanded", open);
    };
    const opener = iconButton("Save chart", ICONS.save, () => show(list.hidden));
    for (const [textContent, save] of Object.entries(FORMATS)) {
      const onclick = () => {
        opener.focus();
        show(false);
        save(this);
      };
      list.append(element("button", { type: "button", textContent, onclick }));
    }
    const menu = element("div", { className: "wv-save" }, opener, list);
    menu.onkeydown = (event) => event.key === "Escape" && show(false);
    document.addEventListener("pointerdown", (event) => menu.contains(event.target) || show(false), { signal: (this.life = new AbortController()).signal });
    show(false);
    return menu;
  }

  fullscreenButton() {
    const toggle = () => (document.fullscreenElement ? document.exitFullscreen() : this.figure.requestFullscreen());
    return Object.assign(iconButton("Fullscreen", ICONS.full, toggle), { hidden: !document.fullscreenEnabled });
  }

  mark(stale, veiled, settings) {
    this.settings = settings;
    this.root.classList.toggle("wv-stale", stale);
    this.root.classList.toggle("wv-veiled", veiled);
    this.root.setAttribute("aria-busy", stale);
    this.root.inert = veiled;
  }

  // With `later`, the browser first gets to paint the main chart.
  show(content, view, later) {
    if (content === this.content || this.handles.held()) return;
    [this.content, this.view] = [content, view];
    const isChart = Boolean(content?.data);
    [this.figure.hidden, this.words.hidden] = [!isChart, isChart];
    if (!isChart) {
      this.words.className = `wv-words wv-${content?.style ?? "waiting"}`;
      this.words.innerHTML = content?.html ?? "Computing…"; // escaped in Python
      this.words.role = content?.style === "fault" ? "alert" : null;
      this.words.tabIndex = content?.style === "card" ? 0 : -1;
    } else if (later) {
      requestAnimationFrame(() => setTimeout(() => this.content === content && this.update()));
    } else {
      this.update();
    }
  }

  // Where only the points have moved, on fixed axes, plotly can skip the axes and the legend: most of its work.
  update() {
    const { data, layout } = this.content;
    const isSimple = layout.xaxis.range && layout.yaxis.range && data.every((trace) => trace.type === "scatter");
    if (!isSimple || outline(this) !== this.outline) return this.redraw();
    const { draws } = this;
    const atOnce = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
    // The move may land a tick late, on top of a newer drawing. It is rejected if a newer move replaces it.
    Plotly.animate(this.plot, { data: styled(data) }, atOnce).then(() => draws !== this.draws && this.redraw(), () => {});
    this.describe();
    this.handles.update();
  }

  describe() {
    const { title, description } = this.content;
    if (this.title.textContent !== title) this.title.textContent = this.title.title = title;
    this.stage.setAttribute("aria-label", `${title}. ${description}`);
  }

  redraw(data = this.content?.data) {
    if (!window.Plotly) return void window.wdroViz.plotly.then(() => this.redraw());
    [this.width, this.height] = [this.stage.clientWidth, this.stage.clientHeight];
    this.outline = null;
    if (!data || this.width < SMALLEST || this.height < SMALLEST) return;
    this.describe();
    [this.outline, this.draws] = [outline(this), this.draws + 1];
    const layout = { ...styled(this.content.layout), width: this.width, height: this.height, uirevision: this.view + this.resets };
    layout.hoverlabel = { font: { size: 12 * look.zoom } };
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a finger scrolls the page
    const isNew = !this.plot.on;
    Plotly.react(this.plot, withIds(styled(data)), layout, { ...CONFIG, displayModeBar: false, doubleClick: false });
    this.handles.update();
    if (isNew) {
      this.plot.on("plotly_relayout", () => (this.resetButton.hidden = false));
      this.plot.on("plotly_doubleclick", () => this.resetZoom());
    }
  }

  resetZoom() {
    this.resets += 1;
    this.resetButton.hidden = true;
    this.redraw();
  }

  dispose() {
    this.content = undefined;
    this.life.abort();
    this.watch.disconnect();
    window.Plotly?.purge(this.plot);
  }
}

// Everything about a chart but where its points are.
const outline = ({ view, content }) =>
  JSON.stringify([view, content.data, content.layout], (key, value) => (key === "csv" ? 0 : ArrayBuffer.isView(value) ? value.length > 0 : value));

// plotly remembers a hidden trace by its id. Names carry numbers that change, so ids leave those out.
function withIds(traces) {
  const seen = {};
  for (const trace of traces) {
    const stem = (trace.uid ?? trace.name?.split(/[,(:]/)[0] ?? "").replace(/[^a-zA-Z]/g, "");
    trace.uid = `t${stem}${(seen[stem] = (seen[stem] ?? 0) + 1)}`;
  }
  return traces;
}
