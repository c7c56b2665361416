// Drag, add and remove the markers of traces that Python marked as draggable, by pointer or keyboard.
import { element } from "./wire.js";

const KEYS = "N and P pick a point, arrows move it (Shift for more), Enter drops it";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function enableHandles(panel, report) {
  const { stage, plot } = panel;
  const ring = element("div", { className: "wv-ring", hidden: true });
  const hint = element("div", { className: "wv-hint" });
  stage.append(ring, hint);
  let held = null; // a handle that is being moved
  let pressed = null;
  let selected = 0;
  let adding = 0;

  const traces = () => (panel.content?.data ?? []).filter((trace) => trace.meta?.drag);
  const axesOf = (trace) => [plot._fullLayout[(trace.xaxis ?? "x").replace("x", "xaxis")], plot._fullLayout.yaxis];
  const all = () => traces().flatMap((trace) => Array.from(trace.x, (x, index) => ({ trace, index, x, y: trace.y[index] })));
  const toPixels = ({ trace, x, y }) => axesOf(trace).map((axis, at) => axis._offset + axis.l2p([x, y][at]));
  const toData = (trace, pixels) => axesOf(trace).map((axis, at) => axis.p2l(Math.min(Math.max(pixels[at] - axis._offset, 0), axis._length)));
  const pixelsOf = (event) => {
    const box = stage.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const send = (action, { trace, index, x, y }, pointer) => report({ action, group: trace.meta.drag, index, x, y, pointer });

  function nearest(event) {
    if (!plot._fullLayout) return null;
    let [best, reach] = [null, event.pointerType === "touch" || event.touches ? 22 : 12];
    const pixels = pixelsOf(event.touches?.[0] ?? event);
    for (const handle of all()) {
      const distance = apart(toPixels(handle), pixels);
      if (distance < reach) [best, reach] = [handle, distance];
    }
    return best;
  }

  function showRing(handle) {
    ring.hidden = !handle;
    if (handle) ring.style.translate = toPixels(handle).map((pixels) => `${pixels}px`).join(" ");
  }

  function moveTo(pixels) {
    const [x, y] = toData(held.trace, pixels);
    Object.assign(held, { x, y: held.trace.meta.axes === "xy" ? y : held.y, moved: true });
    const moved = { ...held.trace, x: held.trace.x.with(held.index, held.x), y: held.trace.y.with(held.index, held.y) };
    panel.redraw(panel.content.data.map((trace) => (trace === held.trace ? moved : trace)));
  }

  function drop(pointer) {
    if (held?.moved) send("move", held, pointer);
    held = null;
  }

  // A click on empty space adds a point: anywhere in the plane, or on the line's own lane.
  function add(pixels) {
    const trace = traces().find((candidate) => {
      const [across, up] = axesOf(candidate);
      const inside = [across, up].every((axis, at) => pixels[at] >= axis._offset && pixels[at] <= axis._offset + axis._length);
      const onLane = candidate.meta.axes === "xy" || Math.abs(up._offset + up.l2p(candidate.y[0]) - pixels[1]) < 14;
      return candidate.meta.editable && inside && onLane;
    });
    if (!trace) return;
    const [x, y] = toData(trace, pixels);
    send("add", { trace, index: -1, x, y }, true);
  }

  const capture = { capture: true, passive: false };
  stage.addEventListener("pointerdown", (event) => {
    if (event.button || !traces().length) return;
    held = nearest(event);
    pressed = pixelsOf(event);
    if (held) stage.setPointerCapture(event.pointerId);
    // plotly covers the page while a button is down, so the release is heard on the window.
    addEventListener("pointerup", release, { once: true, capture: true });
  }, capture);
  function release(event) {
    if (pressed && !held && apart(pressed, pixelsOf(event)) < 4) {
      const pixels = pressed;
      // Wait to see whether this is half of a double click, which resets the zoom.
      if (adding) adding = clearTimeout(adding);
      else adding = setTimeout(() => ((adding = 0), add(pixels)), 220);
    }
    pressed = null;
    drop(true);
    ring.hidden = true;
  }
  // Keep plotly's zoom, and the page's scrolling, off a handle.
  stage.addEventListener("mousedown", (event) => held && event.stopPropagation(), capture);
  stage.addEventListener("touchstart", (event) => nearest(event) && (event.stopPropagation(), event.preventDefault()), capture);
  stage.addEventListener("pointercancel", () => ((held = pressed = null), panel.redraw()));
  stage.addEventListener("pointermove", (event) => {
    if (held && pressed) {
      if (held.moved || apart(pressed, pixelsOf(event)) > 2) moveTo(pixelsOf(event));
    } else if (!event.buttons) {
      stage.classList.toggle("wv-grab", Boolean(nearest(event)));
    }
  });
  stage.addEventListener("dblclick", (event) => {
    const handle = nearest(event);
    if (handle?.trace.meta.editable) send("remove", handle, true);
  }, capture);

  stage.addEventListener("keydown", (event) => {
    const handles = all();
    if (!handles.length || !stage.matches(":focus-visible") || event.ctrlKey || event.metaKey || event.altKey) return;
    const handle = handles[Math.min(selected, handles.length - 1)];
    const key = event.key.toLowerCase();
    if (ARROWS[event.key] && !ring.hidden) {
      held ??= handle;
      moveTo(toPixels(held).map((pixels, at) => pixels + ARROWS[event.key][at] * (event.shiftKey ? 25 : 4)));
    } else if (key === "n" || key === "p") {
      drop(false);
      selected = (selected + (key === "n" ? 1 : handles.length - 1)) % handles.length;
    } else if (key === "enter") {
      drop(true);
    } else if ((key === "delete" || key === "backspace") && handle.trace.meta.editable && !ring.hidden) {
      send("remove", handle, false);
    } else return;
    event.preventDefault();
    event.stopPropagation();
    showRing(held ?? handles[Math.min(selected, handles.length - 1)]);
  });
  stage.addEventListener("focus", () => !pressed && stage.matches(":focus-visible") && showRing(all()[selected] ?? all()[0]));
  stage.addEventListener("blur", () => !pressed && (drop(false), showRing(null)));

  return {
    held: () => Boolean(held),
    update() {
      const editable = traces().some((trace) => trace.meta.editable);
      hint.textContent = `${KEYS}${editable ? ", Delete removes it" : ""}.`;
      if (traces().length) stage.tabIndex = 0;
      else stage.removeAttribute("tabindex");
      if (held?.moved || !ring.hidden) showRing(held ?? all()[selected]);
    },
  };
}
