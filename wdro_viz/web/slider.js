// A native range input over a list of stops. The board follows it while it is held, and Python on release.
import { drawn, hasFrames, scrubTo } from "./board.js";
import { element, iconButton, newId, setText } from "./dom.js";
import { hold, isPending, prepare, release, send } from "./visit.js";

const PLAY = "M5 3v10l8-5z";
const PAUSE = "M5.5 3v10M10.5 3v10";
const PLAY_MS = 6000;
const STEP_MS = { least: 110, most: 400 };

const sliders = new Set();

/** Frames cost the server time, so they are asked for only when a drag looks likely. */
export function prepareFrames() {
  const likely = [...sliders].filter((each) => each.wantsFrames).sort((a, b) => b.reachedAt - a.reachedAt);
  if (likely.length) prepare(likely[0].latest.key, likely[0].near, drawn());
}

class Slider {
  constructor(first) {
    this.latest = this.stops = first;
    this.input = element("input", { type: "range", min: 0, step: 1, id: newId() });
    this.label = element("label", { htmlFor: this.input.id, textContent: first.label, title: first.help });
    this.value = element("span", { className: "wv-value" });
    this.player = iconButton("Play", PLAY, () => (this.playing ? this.finish() : this.play()));
    this.player.title = `Sweep ${first.label}`;
    this.root = element("div", { className: "wv-slider" }, element("div", {}, this.label, this.player, this.value), this.input);
    this.playing = this.reachedAt = this.pointerX = 0;
    this.isMoved = false; // to a value that has not been sent
    this.finish = () => this.commit();
    this.root.onpointerenter = this.input.onfocus = this.player.onfocus = (event) => {
      if (event instanceof PointerEvent) this.pointerX = event.clientX;
      this.reachedAt = performance.now();
      setTimeout(prepareFrames);
    };
    this.input.oninput = () => {
      this.pause();
      this.follow();
    };
    this.input.onchange = this.finish;
    // A drag that ends where it began fires no change event.
    this.input.onpointerup = this.input.onpointercancel = () =>
      setTimeout(() => {
        this.commit();
        if (document.querySelector(".wv-lesson")) this.input.blur(); // the arrow keys go back to turning pages
      });
    sliders.add(this);
  }

  get wantsFrames() {
    const { key, is_swept, eager } = this.latest;
    return is_swept && !hasFrames(key) && (eager || this.playing || this.root.matches(":hover, :focus-within"));
  }

  /** The stop at which a drag is likely to start: under the pointer that has just come, or else the thumb's. */
  get near() {
    if (this.isMoved || this.input.matches(":focus") || !this.root.matches(":hover")) return this.input.valueAsNumber;
    const { left, width, height: thumb } = this.input.getBoundingClientRect();
    return Math.round(((this.pointerX - left - thumb / 2) / (width - thumb)) * Number(this.input.max));
  }

  update(spec) {
    this.latest = spec;
    this.root.classList.toggle("wv-pinned", spec.pinned);
    this.player.hidden = !spec.is_swept || spec.values.length < 2;
    if (this.isMoved || this.playing || isPending(spec.event)) return;
    this.stops = spec;
    this.input.max = String(spec.values.length - 1);
    this.input.disabled = spec.values.length < 2; // the value is fixed by something else
    this.input.valueAsNumber = spec.index;
    this.showValue();
  }

  showValue() {
    setText(this.value, this.stops.texts[this.input.value]);
    this.input.style.setProperty("--wv-filled", `${(100 * this.input.valueAsNumber) / (Number(this.input.max) || 1)}%`);
    this.input.ariaValueText = this.value.textContent;
  }

  follow() {
    this.isMoved = true;
    hold(this.finish);
    this.showValue();
    scrubTo(this.latest.key, this.stops.values[this.input.value], true);
  }

  commit() {
    this.pause();
    release(this.finish);
    if (!this.isMoved) return;
    this.isMoved = false;
    const value = this.stops.values[this.input.value];
    send({ ...this.latest.event, value });
    scrubTo(this.latest.key, value, false);
  }

  play() {
    let isAtStart = this.input.value === this.input.max;
    this.showPlayer("Pause", PAUSE);
    hold(this.finish);
    this.playing = setInterval(() => {
      prepareFrames();
      if (!hasFrames(this.latest.key)) return setText(this.value, "wait…");
      if (this.input.value === this.input.max && !isAtStart) return this.commit();
      this.input.valueAsNumber = isAtStart ? 0 : this.input.valueAsNumber + 1;
      isAtStart = false;
      this.follow();
    }, Math.min(Math.max(PLAY_MS / this.stops.values.length, STEP_MS.least), STEP_MS.most));
  }

  pause() {
    clearInterval(this.playing);
    if (this.playing) {
      this.showPlayer("Play", PLAY);
      this.showValue();
    }
    this.playing = 0;
  }

  showPlayer(label, path) {
    this.player.ariaLabel = label;
    this.player.querySelector("path").setAttribute("d", path);
  }

  dispose() {
    // The screen that this drag began on has gone, so it ends without a value.
    if (this.isMoved) scrubTo(null);
    this.isMoved = false;
    this.commit();
    sliders.delete(this);
  }
}

export const slider = (first) => new Slider(first);
