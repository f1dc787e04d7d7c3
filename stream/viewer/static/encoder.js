// A worker that turns camera frames into JPEG. The page's own thread would encode only when idle.

const canvas = new OffscreenCanvas(1, 1);
const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });

async function encode(frame) {
  if (canvas.width !== frame.displayWidth) canvas.width = frame.displayWidth;
  if (canvas.height !== frame.displayHeight) canvas.height = frame.displayHeight;
  context.drawImage(frame, 0, 0);
  frame.close();
  postMessage(await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 }));
}

// A rejected promise would never reach the page.
onmessage = ({ data }) => encode(data).catch(reportError);
