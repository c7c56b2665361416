// Routes each of Python's messages to the module that draws it. These modules hold no mathematics.
import { receiveFrames, receivePart, renderBoard } from "./board.js";
import { renderLesson } from "./lesson.js";
import { renderSlider } from "./slider.js";
import { decode, nextId } from "./wire.js";

const renderers = { board: renderBoard, part: receivePart, frames: receiveFrames, slider: renderSlider, lesson: renderLesson };

export function render({ data, parentElement, setStateValue }) {
  const message = decode(new TextDecoder().decode(data));
  const send = (name, value) => {
    const id = nextId();
    setStateValue(name, { id, value });
    return id;
  };
  renderers[message.kind](message, parentElement, send);
}
