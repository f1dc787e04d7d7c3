// The built-in targets: named colors, any other color, and faces.

import { send, set } from "./connection.js";
import { $, make } from "./dom.js";

// Softer than the CSS colors of the same names, which serve for any name that is not here.
const PAINTS = {
  red: "#e5393b", green: "#37b24d", blue: "#2f6fed", yellow: "#fadb2f", orange: "#fb8a1e",
  purple: "#9147d6", pink: "#f78fc0", brown: "#8a5a33",
};
const custom = $("#custom");
let picked = false;

const pick = (target) => (event) =>
  event.shiftKey ? send({ do: "combine", target }) : set("target", target);

$("#no-target").onclick = () => set("target", null);
$("#face").onclick = pick("face");
custom.onchange = () => {
  picked = true;
  set("target", custom.value);
};
// A picker that closes on the color that it opened with fires no event.
custom.onclick = () => {
  if (picked) set("target", custom.value);
};

export function showSwatches({ colors, targets, faces, custom: anyColor }) {
  if (!$("[data-color]")) custom.before(...Object.keys(colors).map(newSwatch));
  for (const swatch of document.querySelectorAll("[data-color]")) {
    swatch.ariaPressed = targets.includes(swatch.dataset.color);
    swatch.disabled = !colors[swatch.dataset.color];
  }
  $("#no-target").ariaPressed = !targets.length;
  Object.assign($("#face"), { ariaPressed: targets.includes("face"), disabled: !faces });
  const value = targets.find((name) => /^#[0-9a-f]{6}$/.test(name));
  custom.disabled = !anyColor;
  custom.classList.toggle("chosen", Boolean(value));
  if (value && value !== custom.dataset.shown) custom.value = custom.dataset.shown = value;
  picked ||= Boolean(value);
}

function newSwatch(name, index) {
  const key = index + 1;
  const swatch = make("button", { className: "swatch", ariaLabel: name, title: name });
  if (key < 10) Object.assign(swatch, { ariaKeyShortcuts: key, title: `${name} (${key})` });
  swatch.dataset.color = name;
  swatch.style.background = PAINTS[name] ?? name;
  swatch.onclick = pick(name);
  return swatch;
}
