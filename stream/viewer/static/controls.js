// The settings and layers. The program holds the state, so every tab shows the same.

import { set } from "./connection.js";
import { $, make, write } from "./dom.js";

const MODELS = {
  default: "Contrast, motion, faces, text and objects.",
  classic: "Contrast and motion, with no network.",
  thesis: "Vaingankar's model of 2004, frame by frame.",
};

const inputs = document.querySelectorAll("input[name], select[name]");
let sliding = null;
let lastAspect = "9:16";

for (const input of inputs) {
  input.oninput = () => {
    const values = { checkbox: input.checked, range: input.valueAsNumber };
    set(input.name, values[input.type] ?? input.value);
  };
  input.onpointerdown = () => (sliding = input);
}
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (sliding = null));

$("#snapshot").onclick = () => {
  if ($("#picture").dataset.frame) make("a", { href: "snapshot.png", download: "" }).click();
};

export function toggleCrop() {
  const select = $("[name=aspect]");
  if (!select.disabled) set("aspect", select.value ? null : lastAspect);
}

export function showControls(state) {
  const values = { ...state.layers, ...state.attention, aspect: state.aspect ?? "" };
  const reasons = whyNot(state);
  for (const input of inputs) {
    const value = values[input.name];
    if (input.type === "range") showSlider(input, value);
    else if (input.type === "radio") input.checked = value === input.value;
    else if (input.type === "checkbox") input.checked = value;
    else input.value = value;
    disable(input, reasons[input.name]);
  }
  lastAspect = state.aspect ?? lastAspect;
  $("#steering").disabled = !state.attention;
  write($("#model-means"), MODELS[state.attention?.model] ?? "");
  write($("#trail-means"), state.still ? "the order of looking" : "where it just was");
}

// By name, each control that can have no effect now.
function whyNot({ still, attention }) {
  const stillOnly = still && "Applies to video, and not to a picture.";
  return {
    weight: !attention?.targets.length && "Counts once you search for something.",
    dwell: stillOnly,
    inhibition: stillOnly,
    explore: stillOnly || (attention?.inhibition === 0 && "Needs some inhibition."),
    memory: !attention?.memory && stillOnly,
    aspect: attention?.model === "thesis" && "The thesis model sees no motion to follow.",
  };
}

// The reason takes the place of the control's hint.
function disable(input, reason) {
  input.disabled = Boolean(reason);
  const hint = input.closest("aside label")?.querySelector("small");
  input.dataset.hint ??= hint?.textContent ?? input.title;
  if (hint) write(hint, reason || input.dataset.hint);
  else input.title = reason || input.dataset.hint;
}

function showSlider(input, value) {
  if (value === undefined) return;
  input.max = Math.max(input.max, value); // the command line allows more than the slider's range
  if (input !== sliding) input.value = value;
  const label = $(`[data-shows=${input.name}]`);
  const off = input.name === "inhibition" && !value;
  write(label, off ? "off" : value.toFixed(2) + (label.dataset.unit ?? ""));
}
