// The header: how the run stands, and what is in view. It shows no figure that has gone stale.

import { $, write } from "./dom.js";
import { curtain, sentence } from "./messages.js";

const FIGURES_EVERY = 500; // ms; figures that change faster cannot be read
const COMPILING =
  "First run: foveate is compiling its filters for this machine. " +
  "That can take a minute or two, and later runs skip it.";

let state = {};
let frame = null;
let figuresShown = -Infinity;

export const isRunning = () => state.status === "Live" || state.status === "Playing";
const isDead = () => ["No signal", "Disconnected", "Closed"].includes(state.status);

export function showState(changes) {
  state = { ...state, ...changes };
  write($("#status"), state.status);
  $("#status").className = isRunning() ? "running" : isDead() ? "dead" : "";
  document.body.classList.toggle("dead", isDead());
  if (state.source) {
    write($("#source"), state.source);
    document.title = `${state.source} · foveate`;
  }
  if (!isRunning()) {
    figuresShown = -Infinity;
    for (const figure of [$("#rate"), $("#latency")]) write(figure, "–");
  }
  showSearch();
  showCurtain();
}

export function showFigures(shown, latency) {
  const first = !frame;
  frame = shown;
  showSearch();
  if (first) showCurtain();
  $("#dropped").parentElement.hidden = frame.dropped === null;
  if (frame.age === null || !frame.rate || !isRunning()) return;
  if (performance.now() - figuresShown < FIGURES_EVERY) return;
  figuresShown = performance.now();
  write($("#rate"), frame.rate.toFixed(0));
  write($("#latency"), latency.toFixed(0));
  write($("#dropped"), String(frame.dropped));
}

// The verdict is given only once the frame on the screen has been searched for these very targets.
function showSearch() {
  const names = state.attention?.targets.join(", ") ?? null;
  const answered = frame && !isDead() && names === (frame.targets?.join(", ") ?? null);
  const found = answered ? frame.found : null;
  write($("#target"), names ?? "");
  write($("#found"), found === null ? "" : found ? "In view" : "Not in view");
  $("#search").className = found ? "found" : "";
  $("#search").hidden = !names && found === null;
}

function showCurtain() {
  const { status, trouble } = state;
  let text = frame ? null : "Waiting for the first frame…";
  if (status === "Compiling") text = COMPILING;
  else if (trouble) text = `${sentence(trouble)} Reconnecting…`;
  else if (status === "No signal") text = "No frames are arriving.";
  curtain("run", text);
}
