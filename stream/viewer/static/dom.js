// Small helpers. Text is only ever set as text, never as HTML.

export const $ = (selector) => document.querySelector(selector);

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// The bitmap may be a stack of pictures, of which one is painted.
export function paint(canvas, bitmap, index = 0, count = 1) {
  const height = bitmap.height / count;
  if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
  if (canvas.height !== height) canvas.height = height;
  canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, -index * height);
}

// Left, top, width and height, as fractions of the parent.
export function place(element, box) {
  const [left, top, width, height] = box.map((share) => `${100 * share}%`);
  Object.assign(element.style, { left, top, width, height });
}

// As 1:05.3.
export function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}
