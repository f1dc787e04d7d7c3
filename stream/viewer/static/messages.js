// Words over the picture: a curtain that stays while its cause does, and a passing notice.

import { $, write } from "./dom.js";

const SECONDS = 4;
const curtains = { connection: null, camera: null, run: null }; // the first that is set shows
let timer;

export function curtain(owner, text, label, action) {
  curtains[owner] = text ? { text, label, action } : null;
  const shown = Object.values(curtains).find(Boolean);
  $("#curtain").hidden = !shown;
  write($("#curtain p"), shown?.text ?? "");
  offer($("#curtain button"), shown?.label, shown?.action);
}

// An error stays until it is dismissed or replaced.
export function notify(text, { error = false, seconds = error ? 0 : SECONDS, label, action } = {}) {
  $("#notice").hidden = false;
  $("#notice").classList.toggle("error", error);
  write($("#notice p"), sentence(text));
  offer($("#remedy"), label, () => {
    dismiss();
    action();
  });
  clearTimeout(timer);
  if (seconds) timer = setTimeout(dismiss, seconds * 1000);
}

export function dismiss() {
  $("#notice").hidden = true;
}

export const sentence = (text) => text.replace(/^[a-z]+ /, capital).replace(/[^.…?]$/, "$&.");

const capital = (word) => word[0].toUpperCase() + word.slice(1);

function offer(button, label, action) {
  Object.assign(button, { hidden: !label, onclick: action });
  write(button, label ?? "");
}

$("#dismiss").onclick = dismiss;
