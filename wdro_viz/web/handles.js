// Drag, add and remove the markers of traces that Python marked as draggable, by pointer or keyboard.
import { element } from "./dom.js";
import * as drawn from "./labels.js";
import { look } from "./look.js";
import { hold, release } from "./visit.js";

const KEYS = "N and P pick a point, arrows move it (Shift for more), Enter drops it";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const AIM_PIXELS = 6;
const GROUND_PIXELS = [-14, 44]; // how far below and above its curve a click adds a point
const DOUBLE_CLICK_MS = 400;

export function enableHandles(panel, report) {
  const { stage, plot } = panel;
  const ring = element("div", { className: "wv-ring", hidden: true });
  const hint = element("div", { className: "wv-hint" });
  stage.append(ring, hint);
  let held = null; // a handle that is being moved
  let pressed = null;
  let selected = 0;
  let click = null; // one that may yet turn out to be half of a double click

  const traces = () => (panel.traces ?? []).filter((trace) => trace.meta?.drag);
  const axesOf = (trace) => drawn.axesOf(plot._fullLayout, trace);
  const handlesOf = (trace) => Array.from(trace.x, (x, index) => ({ trace, index, x, y: trace.y[index], start: [x, trace.y[index]] }));
  const all = () => (plot._fullLayout ? traces().flatMap(handlesOf).filter(({ x }) => !Number.isNaN(x)) : []);
  const toPixels = ({ trace, index, x, y }) => {
    const standoff = (trace.marker.standoff?.[index] ?? 0) * look.dots;
    return drawn.pixelsOf(plot._fullLayout, { ...trace, marker: { standoff } }, index, x, y);
  };
  const toData = (trace, pixels) => axesOf(trace).map((axis, at) => axis.p2l(Math.min(Math.max(pixels[at] - axis._offset, 0), axis._length)));
  const pixelsOf = (event) => {
    const box = stage.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const current = () => held ?? all()[Math.min(selected, all().length - 1)];

  function send(action, { trace, index, x, y, start }, aimPixels = 0) {
    const [across] = axesOf(trace);
    report({ action, group: trace.meta.drag, index, x, y, start, aim: Math.abs(across.p2l(aimPixels) - across.p2l(0)) });
  }

  function nearest(event) {
    let [best, reach] = [null, event.pointerType === "touch" || event.touches ? 22 : 12];
    const pixels = pixelsOf(event.touches?.[0] ?? event);
    for (const handle of all()) {
      const { size } = handle.trace.marker;
      const distance = apart(toPixels(handle), pixels) - Math.max(0, ((size[handle.index] ?? size) * look.dots) / 2 - 9);
      if (distance < reach) [best, reach] = [handle, distance];
    }
    return best;
  }

  function showRing(handle) {
    ring.hidden = !handle;
    if (handle) ring.style.translate = toPixels(handle).map((pixels) => `${pixels}px`).join(" ");
  }

  // Shows a change at once. Python's picture then takes its place.
  function place(handle, x, y) {
    const { trace, index } = handle;
    handle.trace = { ...trace, x: trace.x.with(index, x), y: trace.y.with(index, y) };
    panel.sketch(panel.traces.map((each) => (each === trace ? handle.trace : each)));
  }

  function moveTo(pixels) {
    const [x, y] = toData(held.trace, pixels);
    Object.assign(held, { x, y: held.trace.meta.axes === "xy" ? y : held.y, moved: true });
    hold(dropExactly);
    place(held, held.x, held.y);
  }

  function drop(aimPixels) {
    const dropped = held;
    held = null;
    release(dropExactly);
    if (dropped?.moved) send("move", dropped, aimPixels);
    else if (dropped) panel.catchUp();
  }
  const dropExactly = () => drop(0);

  function remove(handle) {
    if (!handle?.trace.meta.editable) return;
    send("remove", handle);
    place(handle, NaN, NaN);
  }

  function isOnGround(trace, [x, y]) {
    const ground = panel.traces.find((each) => each.meta?.ground === trace.meta.drag);
    const points = Array.from(ground?.x ?? [], (_, index) => drawn.pixelsOf(plot._fullLayout, ground, index));
    const next = points.findIndex(([across]) => across > x);
    if (next < 1) return false;
    const [[x0, y0], [x1, y1]] = points.slice(next - 1);
    const above = (y0 + ((y1 - y0) * (x - x0)) / (x1 - x0) - y) / look.zoom;
    return above > GROUND_PIXELS[0] && above < GROUND_PIXELS[1];
  }

  // A click on empty space adds a point: anywhere in the plane, or on the curve that the points rest on.
  function add() {
    const { pixels, isOnMarker } = click;
    forgetClick();
    if (isOnMarker) return;
    const trace = traces().find((candidate) => {
      const [across, up] = axesOf(candidate);
      const inside = [across, up].every((axis, at) => pixels[at] >= axis._offset && pixels[at] <= axis._offset + axis._length);
      return candidate.meta.editable && inside && (candidate.meta.axes === "xy" || isOnGround(candidate, pixels));
    });
    if (!trace) return;
    const [x, y] = toData(trace, pixels);
    send("add", { trace, index: -1, x, y, start: [x, y] });
  }

  function forgetClick() {
    clearTimeout(click?.timer);
    click = null;
    release(add);
  }

  function onRelease(event) {
    if (pressed && !held?.moved && apart(pressed, pixelsOf(event)) < 4) {
      if (click && apart(click.pixels, pressed) < 8) {
        // A double click or tap removes a marker. On empty space it resets the zoom, and adds nothing.
        const grabbed = held;
        held = null;
        forgetClick();
        remove(grabbed);
      } else {
        if (click) add();
        click = { pixels: pressed, isOnMarker: Boolean(held), timer: setTimeout(add, DOUBLE_CLICK_MS) };
        hold(add);
      }
    }
    pressed = null;
    drop(AIM_PIXELS);
    ring.hidden = true;
  }

  const capture = { capture: true, passive: false };
  const onPress = (event) => {
    if (event.button || !all().length) return;
    dropExactly();
    [held, pressed] = [nearest(event), pixelsOf(event)];
    if (held) stage.setPointerCapture(event.pointerId);
    // plotly covers the page while a button is down, so the release is heard on the window.
    addEventListener("pointerup", onRelease, { once: true, capture: true });
  };
  stage.addEventListener("pointerdown", onPress, capture);
  // Keep plotly's zoom, and the page's scrolling, off a handle.
  stage.addEventListener("mousedown", (event) => held && event.stopPropagation(), capture);
  stage.addEventListener("touchstart", (event) => nearest(event) && (event.stopPropagation(), event.preventDefault()), capture);
  stage.addEventListener("pointercancel", () => {
    if (held) held.moved = false;
    pressed = null;
    dropExactly();
  });
  stage.addEventListener("pointermove", (event) => {
    if (held && pressed) {
      if (held.moved || apart(pressed, pixelsOf(event)) > 2) moveTo(pixelsOf(event));
    } else if (!event.buttons) {
      stage.classList.toggle("wv-grab", Boolean(nearest(event)));
    }
  });

  stage.addEventListener("keydown", (event) => {
    const count = all().length;
    if (!count || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (ARROWS[event.key] && !ring.hidden) {
      held = current();
      moveTo(toPixels(held).map((pixels, at) => pixels + ARROWS[event.key][at] * (event.shiftKey ? 25 : 4)));
    } else if (key === "n" || key === "p") {
      dropExactly();
      selected = (selected + (key === "n" ? 1 : count - 1)) % count;
    } else if (key === "enter" && !ring.hidden) {
      drop(AIM_PIXELS / 2);
    } else if ((key === "delete" || key === "backspace") && !ring.hidden) {
      dropExactly();
      remove(current());
    } else return;
    event.preventDefault();
    event.stopPropagation();
    showRing(current());
  });
  stage.addEventListener("focus", () => !pressed && stage.matches(":focus-visible") && showRing(current()));
  stage.addEventListener("blur", () => !pressed && (dropExactly(), showRing(null)));

  return {
    held: () => Boolean(held),
    update() {
      const editable = traces().some((trace) => trace.meta.editable);
      hint.textContent = `${KEYS}${editable ? ", Delete removes it" : ""}.`;
      if (traces().length) stage.tabIndex = 0;
      else stage.removeAttribute("tabindex");
      if (held?.moved || !ring.hidden) showRing(current());
    },
    dispose() {
      held = pressed = null;
      release(dropExactly);
      forgetClick();
    },
  };
}
