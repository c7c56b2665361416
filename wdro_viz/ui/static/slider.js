// A native range input over a list of stops. The board follows it while it is held, and Python on release.
import { hasFrames, scrubTo } from "./board.js";
import { element, iconButton } from "./wire.js";

const PLAY = "M5 3v10l8-5z";
const PAUSE = "M5.5 3v10M10.5 3v10";
const PLAY_STEP_MS = 110;
const COMMIT_EVERY_MS = 120; // a held arrow key repeats faster than Python can answer

class Slider {
  constructor(parent, name) {
    this.input = element("input", { type: "range", min: 0, step: 1, id: `wv-slider-${name}` });
    this.label = element("label", { htmlFor: this.input.id });
    this.value = element("span", { className: "wv-value" });
    this.player = iconButton("Play", PLAY, () => (this.playing ? this.stop() : this.play()));
    this.root = element("div", { className: "wv-slider" }, element("div", {}, this.label, this.value), element("div", {}, this.input, this.player));
    parent.append(this.root);
    this.awaited = this.committedAt = 0;
    this.root.onpointerenter = this.input.onfocus = this.player.onfocus = () => this.prepare();
    this.input.onpointerdown = () => {
      this.pause();
      this.held = true;
    };
    // A drag that ends where it began fires no change event.
    this.input.onpointerup = this.input.onpointercancel = () => setTimeout(() => this.held && this.commit());
    this.input.oninput = () => this.follow();
    this.input.onchange = () => this.stop();
    // In a lesson, the arrow keys go back to turning pages after a drag.
    this.input.addEventListener("pointerup", () => document.querySelector(".wv-lesson") && setTimeout(() => this.input.blur()));
  }

  get busy() {
    return this.held || this.playing || this.timer || this.awaited > this.latest.handled;
  }

  update(message, send) {
    [this.latest, this.send] = [message, send];
    if (!this.busy) {
      this.stops = message;
      this.input.max = message.values.length - 1;
      this.input.value = message.index;
      this.showValue();
    }
    this.root.classList.toggle("wv-pinned", message.pinned);
    this.label.textContent = message.label;
    this.label.title = message.help;
    this.player.style.visibility = message.signature ? "" : "hidden";
    this.player.title = `Sweep ${message.label}`;
    if (message.eager || this.playing || this.input.matches(":hover, :focus")) this.prepare();
  }

  // Frames cost the server time, so they are asked for only when a drag looks likely.
  prepare() {
    const { signature } = this.latest;
    if (!signature || hasFrames(signature) || this.requested === signature) return;
    this.requested = signature;
    this.send("prepare", signature);
  }

  showValue() {
    this.value.textContent = this.stops.texts[this.input.value];
    this.input.setAttribute("aria-valuetext", this.value.textContent);
  }

  follow(until = Infinity) {
    this.showValue();
    if (this.latest.signature) scrubTo(this.latest.name, this.stops.values[this.input.value], until);
  }

  commit() {
    this.held = false;
    clearTimeout(this.timer);
    const wait = this.committedAt + COMMIT_EVERY_MS - performance.now();
    this.timer = wait > 0 ? setTimeout(() => this.commit(), wait) : 0;
    if (this.timer) return;
    this.committedAt = performance.now();
    this.awaited = this.send("commit", this.stops.values[this.input.value]);
    this.follow(this.awaited);
  }

  play() {
    this.prepare();
    if (this.input.value === this.input.max) this.input.value = 0;
    this.showPlayer("Pause", PAUSE);
    this.playing = setInterval(() => {
      if (!this.input.isConnected) return this.pause();
      if (!hasFrames(this.latest.signature)) return;
      if (this.input.value === this.input.max) return this.stop();
      this.input.stepUp();
      this.follow();
    }, PLAY_STEP_MS);
  }

  pause() {
    this.playing = clearInterval(this.playing);
    this.showPlayer("Play", PLAY);
  }

  stop() {
    this.pause();
    this.commit();
  }

  showPlayer(label, path) {
    this.player.setAttribute("aria-label", label);
    this.player.querySelector("path").setAttribute("d", path);
  }
}

export function renderSlider(message, parent, send) {
  if (parent.wvSlider?.latest.name !== message.name || !parent.contains(parent.wvSlider.input)) {
    parent.querySelector(".wv-slider")?.remove();
    parent.wvSlider = new Slider(parent, message.name);
  }
  parent.wvSlider.update(message, send);
}
