// The keyboard. Most keys press the control that names them in `aria-keyshortcuts`.

import { toggleCrop } from "./controls.js";
import { $ } from "./dom.js";
import { dismiss } from "./messages.js";
import { present } from "./presenting.js";
import { skip, toCut, toEnd, toStart } from "./timeline.js";

const SKIP = 5; // seconds
const MOVES = {
  arrowleft: () => skip(-SKIP),
  arrowright: () => skip(SKIP),
  home: toStart,
  end: toEnd,
};
const OTHERS = {
  "[": () => toCut(-1),
  "]": () => toCut(1),
  r: toggleCrop,
  t: () => $("#picture").focus({ focusVisible: true }),
  escape: () => ($("#notice.error:not([hidden])") ? dismiss() : present(false)),
};
const REPEATING = [",", ".", "arrowleft", "arrowright"];

// Space presses a control that was reached by Tab. One that was only clicked must not take it.
let tabbed = false;
addEventListener("pointerdown", () => (tabbed = false), { capture: true });

const isTyping = ({ target }) => target.matches?.("[type=text]");
const pausesBySpace = (event) =>
  event.key === " " && !isTyping(event) && !$("#help").open &&
  !(tabbed && event.target.matches("button, select, [type=checkbox], [type=radio], [type=color]"));

function actionFor(event, key) {
  if (key in MOVES) {
    const owned = event.target.matches("[type=range][name], [type=radio], select");
    return owned ? null : MOVES[key];
  }
  const control = $(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  return OTHERS[key] ?? (control && (() => control.click()));
}

addEventListener("keydown", (event) => {
  tabbed ||= event.key === "Tab";
  // Many keyboards need AltGr or Option for the brackets.
  const modified = (event.ctrlKey || event.altKey) && !"[]".includes(event.key);
  if (modified || event.metaKey || event.defaultPrevented || isTyping(event)) return;
  const key = pausesBySpace(event) ? "p" : event.key.toLowerCase();
  const action = $("#help").open && key !== "?" ? null : actionFor(event, key);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || REPEATING.includes(key)) action();
});
// Firefox clicks as the key comes up.
addEventListener("keyup", (event) => pausesBySpace(event) && event.preventDefault());

$("#explain").onclick = () => ($("#help").open ? $("#help").close() : $("#help").showModal());
