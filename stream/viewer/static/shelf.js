// The list of taught targets: switch, combine, rename, download and remove.

import { send, set } from "./connection.js";
import { $ } from "./dom.js";
import { notify } from "./messages.js";

const rows = new Map(); // by number

export function showShelf(entries) {
  for (const [number, row] of rows) row.hidden = !entries.some((entry) => entry.number === number);
  for (const entry of entries) {
    if (!rows.has(entry.number)) rows.set(entry.number, newRow(entry));
    const [together, pick, name] = rows.get(entry.number).children;
    Object.assign(together, { checked: entry.sought, ariaLabel: `Include ${entry.name}` });
    Object.assign(pick, { ariaPressed: entry.sought, ariaLabel: `Search for ${entry.name}` });
    together.disabled = pick.disabled = !entry.usable;
    name.defaultValue = entry.name;
    if (name !== document.activeElement) name.value = entry.name;
  }
}

function newRow({ number, pictured }) {
  const row = $("#entry").content.firstElementChild.cloneNode(true);
  const [together, pick, name, download, remove] = row.children;
  if (pictured) pick.firstChild.src = `targets/${number}.jpg`;
  download.href = `targets/${number}.onnx`;
  together.oninput = () => send({ do: "combine", target: number });
  pick.onclick = () => set("target", number);
  name.onchange = () => send({ do: "rename", target: number, name: name.value });
  name.onkeydown = ({ key }) => {
    if (key === "Escape") name.value = name.defaultValue;
    if (key === "Enter" || key === "Escape") name.blur();
  };
  remove.onclick = () => {
    send({ do: "remove", target: number });
    const action = () => send({ do: "restore", target: number });
    notify(`Removed ${name.defaultValue}.`, { seconds: 15, label: "Undo", action });
  };
  $("#shelf").prepend(row);
  return row;
}
