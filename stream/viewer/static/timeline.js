// The bar under the picture: pause, steps, the position with its cuts, and the caption.

import { send, set } from "./connection.js";
import { $, clock, make, write } from "./dom.js";

const SAME = 1e-3; // seconds
const JUST_PASSED = 0.5; // seconds after a cut, in which "previous" means the one before it
const slider = $("#position");

let timeline = null;
let paused = false;
let time = 0;
let furthest = 0;
let scrubbing = false;
let marked = "";

export const isSeekable = () => Boolean(timeline?.seekable);

export function seek(goal) {
  if (isSeekable()) send({ do: "seek", time: goal });
}

export function goTo(goal) {
  set("paused", true);
  seek(goal);
}

export const skip = (seconds) => seek(time + seconds);
export const toStart = () => seek(span()[0]);
export const toEnd = () => seek(span()[1]);

export function toCut(direction) {
  const cuts = marks();
  const goal = direction > 0
    ? cuts.find((cut) => cut > time + SAME)
    : cuts.findLast((cut) => cut < time - (paused ? SAME : JUST_PASSED)) ?? span()[0];
  if (goal !== undefined) seek(goal);
}

// A scene that repeats for ever shows its present round.
function span() {
  const { start = 0, end = null, period } = timeline ?? {};
  if (end !== null || !period) return [start, Math.max(end ?? 0, furthest)];
  const round = Math.floor(time / period) * period;
  return [round, round + period - 0.05];
}

// The demo has no cuts, so its scenes are marked.
function marks() {
  if (!timeline?.period) return timeline?.cuts ?? [];
  const round = Math.floor(time / timeline.period) * timeline.period;
  return timeline.captions.slice(1).map(([from]) => round + from);
}

export function showTimeline(state) {
  ({ timeline, paused } = state);
  const [label, icon] =
    timeline?.ended ? ["Replay", "again"] : paused ? ["Play", "play"] : ["Pause", "hold"];
  $("#pause").ariaLabel = label;
  $("#pause use").setAttribute("href", `#${icon}`);
  $("#pause").disabled = state.still || Boolean(timeline?.ended && !timeline.seekable);
  $("#back").disabled = slider.disabled = !isSeekable();
  $("#forth").disabled = Boolean(timeline?.ended);
  document.body.classList.toggle("recorded", Boolean(timeline));
  showTime(time);
}

export function showTime(now) {
  time = now;
  furthest = Math.max(furthest, time);
  if (!timeline) return;
  const [start, end] = span();
  const offset = timeline.period && timeline.end === null ? start : 0;
  const known = timeline.end !== null || timeline.period;
  const whole = known ? ` / ${clock(end - offset, end - offset < 10 ? 1 : 0)}` : "";
  write($("#clock"), clock(Math.max(time - offset, 0), 2) + whole);
  if (!scrubbing) Object.assign(slider, { min: start, max: end, value: time });
  slider.ariaValueText = clock(time);
  showMarks(start, end);
  showCaption();
}

function showMarks(start, end) {
  const places = marks()
    .filter((cut) => cut <= end)
    .map((cut) => `${((100 * (cut - start)) / (end - start)).toFixed(1)}%`);
  if (marked === (marked = places.join())) return;
  $("#marks").replaceChildren(...[...new Set(places)].map((left) => {
    const mark = make("i");
    mark.style.left = left;
    return mark;
  }));
}

function showCaption() {
  const { ended, outcome, captions, period } = timeline;
  const scene = captions.findLast(([from]) => from <= time % period)?.[1];
  const text = ended ? `The end. ${outcome}` : scene;
  $("#caption").hidden = !text;
  $("#quit").hidden = !ended;
  write($("#caption span"), text ?? "");
}

$("#pause").onclick = () => {
  if (timeline?.ended) seek(timeline.start);
  set("paused", !(paused || timeline?.ended));
};
$("#back").onclick = () => send({ do: "step", by: -1 });
$("#forth").onclick = () => send({ do: "step", by: 1 });
$("#quit").onclick = () => send({ do: "quit" });
slider.oninput = () => seek(slider.valueAsNumber);
slider.onpointerdown = () => (scrubbing = true);
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (scrubbing = false));
