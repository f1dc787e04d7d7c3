// Pointing at an object, by pointer or by keys. Places are fractions of the picture.

import { $, notify } from "./display.js";

const CLICK = 6; // CSS pixels; a shorter drag is a click by an unsteady hand
const STEP = 0.02;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const picture = $("#picture");
const outline = $("#selection");
const clamp = (value) => Math.min(Math.max(value, 0), 1);

export class Selection {
  enabled = false;
  #anchor = null;
  #cursor = { x: 0.5, y: 0.5, width: 0, height: 0 };

  // `done` gets [left, top, right, bottom], with no area for a click, or null if it was called off.
  constructor(done) {
    const finish = (box) => {
      this.#anchor = null;
      outline.hidden = true;
      done(box);
    };
    picture.onpointerdown = (event) => {
      if (!this.enabled || event.button) return;
      picture.setPointerCapture(event.pointerId);
      this.#anchor = event;
      show(this.#dragged(event));
    };
    picture.onpointermove = (event) => this.dragging && show(this.#dragged(event));
    picture.onpointerup = (event) => this.dragging && finish(this.#dragged(event));
    picture.onpointercancel = picture.onblur = () => finish(null);
    picture.onfocus = () => {
      if (!this.enabled || this.dragging) return;
      show(this.#cursorBox());
      notify("Arrow keys move, Shift and arrows make a box, Enter teaches.", { seconds: 5 });
    };
    picture.onkeydown = (event) => {
      if (!this.enabled) return;
      if (event.key === "Enter") finish(this.#cursorBox());
      else if (event.key === "Escape") picture.blur();
      else if (event.key in ARROWS) this.#move(event);
    };
  }

  get dragging() {
    return this.#anchor !== null;
  }

  #dragged(event) {
    const start = this.#anchor;
    const end = Math.hypot(event.x - start.x, event.y - start.y) < CLICK ? start : event;
    const { left, top, width, height } = picture.getBoundingClientRect();
    const xs = [start.x, end.x].map((x) => clamp((x - left) / width));
    const ys = [start.y, end.y].map((y) => clamp((y - top) / height));
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  }

  #move(event) {
    event.preventDefault();
    const [dx, dy] = ARROWS[event.key];
    const [across, down] = event.shiftKey ? ["width", "height"] : ["x", "y"];
    this.#cursor[across] = clamp(this.#cursor[across] + dx * STEP);
    this.#cursor[down] = clamp(this.#cursor[down] + dy * STEP);
    show(this.#cursorBox());
  }

  #cursorBox() {
    const { x, y, width, height } = this.#cursor;
    return [x - width / 2, y - height / 2, x + width / 2, y + height / 2].map(clamp);
  }
}

function show([left, top, right, bottom]) {
  outline.hidden = false;
  Object.assign(outline.style, {
    left: `${50 * (left + right)}%`,
    top: `${50 * (top + bottom)}%`,
    width: `${100 * (right - left)}%`,
    height: `${100 * (bottom - top)}%`,
  });
}
