// The side panel and its keys. The program holds the state, so every tab shows the same.

import { $, write } from "./display.js";

const inputs = document.querySelectorAll("input[name]");

// Softer than the CSS colors of the same names, which serve for any name that is not here.
const SWATCHES = {
  red: "#e5393b", green: "#37b24d", blue: "#2f6fed", yellow: "#fadb2f", orange: "#fb8a1e",
  purple: "#9147d6", pink: "#f78fc0", brown: "#8a5a33",
};

export class Controls {
  #send;
  #state = {};
  #sliding = null;

  constructor(send, shownFrame) {
    this.#send = send;
    for (const input of inputs) {
      input.oninput = () => {
        const values = { checkbox: input.checked, range: input.valueAsNumber, radio: input.value };
        this.#set(input.name, values[input.type]);
      };
      input.onpointerdown = () => (this.#sliding = input);
    }
    addEventListener("pointerup", () => (this.#sliding = null));
    $("#no-target").onclick = () => this.#set("target", null);
    $("#custom").onchange = () => this.#set("target", $("#custom").value);
    $("#pause").onclick = () => this.#set("paused", !this.#state.paused);
    $("#snapshot").onclick = () => {
      if (shownFrame() === null) return;
      Object.assign(document.createElement("a"), { href: "snapshot.png", download: "" }).click();
    };
    $("#present").onclick = () => {
      if (document.fullscreenElement) document.exitFullscreen();
      else document.documentElement.requestFullscreen();
    };
    document.onfullscreenchange = () => {
      document.body.classList.toggle("presenting", Boolean(document.fullscreenElement));
    };
    addEventListener("keydown", pressShortcut);
  }

  #set(name, value) {
    this.#send({ do: "set", name, value });
  }

  show(state) {
    this.#state = state;
    const values = { ...state.layers, ...state.attention };
    for (const input of inputs) {
      const value = values[input.name];
      if (value === undefined) continue;
      if (input.type === "range") this.#showSlider(input, value);
      else input.checked = input.type === "radio" ? value === input.value : value;
    }
    write($("#pause span"), state.paused ? "Resume" : "Pause");
    $("#steering").disabled = !state.attention;
    document.body.classList.toggle("steerable", Boolean(state.attention));
    if (state.attention) this.#showTargets(state.attention);
  }

  #showSlider(input, value) {
    input.max = Math.max(input.max, value); // the command line allows more than the slider's range
    if (input !== this.#sliding) input.value = value;
    const label = $(`[data-shows=${input.name}]`);
    const off = input.name === "inhibition" && !value;
    write(label, off ? "off" : value.toFixed(2) + (label.dataset.unit ?? ""));
  }

  #showTargets({ colors, targets }) {
    if (!$("[data-color]")) {
      $("#custom").before(...Object.keys(colors).map((name, n) => this.#swatch(name, n + 1)));
    }
    for (const swatch of document.querySelectorAll("[data-color]")) {
      swatch.ariaPressed = targets.includes(swatch.dataset.color);
      swatch.disabled = !colors[swatch.dataset.color];
    }
    $("#no-target").ariaPressed = !targets.length;
    $("#custom").classList.toggle("chosen", targets.some((name) => name.startsWith("#")));
    write($("#target"), targets.join(", ") || "Whatever stands out");
    $("#download").hidden = targets.length !== 1;
  }

  #swatch(name, key) {
    const swatch = document.createElement("button");
    Object.assign(swatch, { className: "swatch", ariaLabel: name, title: name });
    if (key < 10) Object.assign(swatch, { ariaKeyShortcuts: key, title: `${name} (${key})` });
    swatch.dataset.color = name;
    swatch.style.background = SWATCHES[name] ?? name;
    swatch.onclick = () => this.#set("target", name);
    return swatch;
  }
}

function pressShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  let key = event.key.toLowerCase();
  if (key === " " && !event.target.matches("button, input")) key = "p";
  const control = $(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (key === "t") $("#picture").focus({ focusVisible: true });
  else if (control) control.click();
  else return;
  event.preventDefault();
}
