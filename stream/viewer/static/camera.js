// This browser's camera as the source. One frame is on its way at a time, so none can queue.

import { curtain } from "./messages.js";

const WANTED = { video: { width: { ideal: 1280, max: 1920 }, height: { ideal: 720, max: 1920 } } };
const HIDDEN_TAB = 100; // ms between frames where the browser announces none

const NOT_LOCAL =
  "Browsers lend their camera only to localhost. Forward the port, and open the link there.";
const ADVICE = {
  NotAllowedError: "The camera is blocked. Allow it in the address bar, then try again.",
  NotFoundError: "This browser found no camera. Plug one in, then try again.",
  NotReadableError: "The camera is busy. Close the program that is using it, then try again.",
};

const failure = ({ message }) => `The camera failed: ${message ?? "its encoder did not load"}`;

export class Camera {
  #wanted = false;
  #fresh; // settles when the video has a frame that has not been sent
  #video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  #encoder = null;
  #send;

  constructor(send) {
    this.#send = send;
  }

  // The program says whether it wants this tab's camera: it takes only one tab's at a time.
  follow(wanted) {
    if (!wanted) this.stop();
    else if (!this.#wanted) this.#start();
  }

  async #start() {
    this.#wanted = true;
    if (!navigator.mediaDevices) return curtain("camera", NOT_LOCAL);
    curtain("camera", "Allow this page to use the camera.");
    try {
      this.#video.srcObject = await navigator.mediaDevices.getUserMedia(WANTED);
      if (!this.#wanted) return this.stop();
      this.#video.srcObject.getTracks()[0].onended = () => this.#fail("The camera has stopped.");
      await this.#video.play();
      this.#encoder = new Worker("encoder.js");
      this.#encoder.onmessage = ({ data }) => this.#send(data);
      this.#encoder.onerror = (event) => {
        event.preventDefault();
        this.#fail(failure(event));
      };
    } catch (error) {
      if (this.#wanted) this.#fail(ADVICE[error.name] ?? failure(error));
      return;
    }
    curtain("camera", null);
    this.sendNext();
  }

  #fail(text) {
    this.#release();
    curtain("camera", text, "Try again", () => this.#start());
  }

  async sendNext() {
    await this.#fresh;
    try {
      if (this.#encoder) this.#encode(this.#video);
    } catch (error) {
      this.#fail(failure(error));
    }
  }

  #encode(video) {
    const { promise, resolve } = Promise.withResolvers();
    const request = video.requestVideoFrameCallback(resolve);
    setTimeout(() => resolve(video.cancelVideoFrameCallback(request)), HIDDEN_TAB);
    this.#fresh = promise;
    const frame = new VideoFrame(video);
    this.#encoder.postMessage(frame, [frame]);
  }

  stop() {
    if (this.#wanted) curtain("camera", null);
    this.#wanted = false;
    this.#release();
  }

  #release() {
    this.#video.srcObject?.getTracks().forEach((track) => track.stop());
    this.#video.srcObject = null;
    this.#encoder?.terminate();
    this.#encoder = null;
  }
}
