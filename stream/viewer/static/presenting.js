// Presentation mode. It does not depend on full screen, which an iPhone does not have.

import { $ } from "./dom.js";
import { notify } from "./messages.js";

const isOn = () => document.body.classList.contains("presenting");

export function present(on) {
  if (on === isOn()) return;
  document.body.classList.toggle("presenting", on);
  if (!on) return document.fullscreenElement && document.exitFullscreen();
  document.documentElement.requestFullscreen?.().catch(() => {}); // the window will do
  if (matchMedia("(hover: hover)").matches) notify("Press ? for the keys, and F or Esc to leave.");
}

$("#present").onclick = () => present(!isOn());
$("#leave").onclick = () => present(false);
document.onfullscreenchange = () => {
  if (!document.fullscreenElement) present(false);
};
