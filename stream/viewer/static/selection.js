// Pointing at an object, by mouse, finger or keys. Places are fractions of the picture.

import { $, place } from "./dom.js";
import { notify } from "./messages.js";

const CLICK = 8; // CSS pixels; a shorter drag is a click by an unsteady hand
const HOLD = 350; // ms for which a finger must rest before its drag draws a box, and does not scroll
const STEP = 0.02;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const picture = $("#picture");
const outline = $("#selection");
const clamp = (value) => Math.min(Math.max(value, 0), 1);
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) >= CLICK;

export class Selection {
  enabled = false;
  #anchor = null;
  #boxing = false; // whether a drag from the anchor draws a box
  #byKeys = false;
  #cursor = { x: 0.5, y: 0.5, width: 0, height: 0 };
  #done;

  // `done` gets [left, top, right, bottom], with no area for a click, or null if it was called off.
  constructor(done) {
    this.#done = done;
    picture.onpointerdown = (event) => this.#press(event);
    picture.onpointermove = (event) => this.dragging && this.#drag(event);
    picture.onpointerup = (event) => this.dragging && this.#finish(this.#dragged(event));
    picture.onpointercancel = picture.onblur = () => this.#finish(null);
    picture.onmousedown = (event) => event.preventDefault(); // the focus would take the arrow keys
    picture.oncontextmenu = (event) => this.dragging && event.preventDefault();
    const keepStill = (event) => this.dragging && this.#boxing && event.preventDefault();
    picture.addEventListener("touchmove", keepStill, { passive: false });
    picture.onfocus = () => {
      if (!this.enabled || this.dragging) return;
      this.#byKeys = true;
      show(this.#cursorBox());
      notify("Arrow keys move, Shift and arrows make a box, Enter teaches.", { seconds: 6 });
    };
    picture.onkeydown = (event) => this.#byKeys && this.#key(event);
  }

  get dragging() {
    return this.#anchor !== null;
  }

  #press(event) {
    if (!event.isPrimary) return this.#finish(null); // a pinch
    if (!this.enabled || event.button) return;
    document.activeElement.blur();
    picture.setPointerCapture(event.pointerId);
    this.#anchor = event;
    this.#boxing = event.pointerType !== "touch";
    if (this.#boxing) return show(this.#dragged(event));
    setTimeout(() => this.#anchor === event && show(this.#dragged(event)), HOLD);
  }

  #drag(event) {
    this.#boxing ||= event.timeStamp - this.#anchor.timeStamp >= HOLD;
    if (this.#boxing) show(this.#dragged(event));
    else if (apart(event, this.#anchor)) this.#finish(null); // a swipe
  }

  #finish(box) {
    this.#anchor = null;
    this.#byKeys = false;
    outline.hidden = true;
    this.#done(box);
  }

  #dragged(event) {
    const start = this.#anchor;
    const end = apart(event, start) ? event : start;
    const { left, top, width, height } = picture.getBoundingClientRect();
    const xs = [start.x, end.x].map((x) => clamp((x - left) / width));
    const ys = [start.y, end.y].map((y) => clamp((y - top) / height));
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  }

  #key(event) {
    if (event.key in ARROWS) {
      const [dx, dy] = ARROWS[event.key];
      const [across, down] = event.shiftKey ? ["width", "height"] : ["x", "y"];
      this.#cursor[across] = clamp(this.#cursor[across] + dx * STEP);
      this.#cursor[down] = clamp(this.#cursor[down] + dy * STEP);
      show(this.#cursorBox());
    } else if (event.key === "Enter" || event.key === "Escape") {
      if (event.key === "Enter") this.#finish(this.#cursorBox());
      picture.blur();
    } else return;
    event.preventDefault();
  }

  #cursorBox() {
    const { x, y, width, height } = this.#cursor;
    return [x - width / 2, y - height / 2, x + width / 2, y + height / 2].map(clamp);
  }
}

function show([left, top, right, bottom]) {
  outline.hidden = false;
  place(outline, [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]);
}
