// A snippet on the page: its picture, its sound, and the box that marks what is asked about.

const EDGE_STEP_SECONDS = 0.05;

class Player {
  edges = null; // { onset, offset }, once the listener has moved one
  #snippet;
  #margin;

  constructor(figure, margin) {
    this.figure = figure;
    this.#margin = margin;
    this.#part("img").addEventListener("click", () => this.play());
    this.#part("audio").addEventListener("play", () => this.#moveCursor());
    for (const handle of figure.querySelectorAll(".edge")) this.#makeMovable(handle);
  }

  show(snippet, caption, edges = null) {
    this.#snippet = snippet;
    this.edges = edges;
    this.#part("img").src = snippet.picture;
    this.#part("audio").src = snippet.sound;
    this.#part("figcaption").textContent = `${caption}${snippet.filename} at ${snippet.seconds.toFixed(1)} s`;
    this.#part(".from").textContent = `${snippet.start.toFixed(1)} s`;
    this.#part(".to").textContent = `${(snippet.start + snippet.length).toFixed(1)} s`;
    this.#part(".top").textContent = `${(snippet.top_hertz / 1000).toFixed(0)} kHz, mel scale`;
    this.#drawBox();
  }

  play() {
    Player.stopAll();
    if (this.figure.closest("[hidden]")) return;
    const audio = this.#part("audio");
    audio.currentTime = 0;
    audio.play().catch(() => {}); // the next question may interrupt it
  }

  static stopAll() {
    for (const audio of document.querySelectorAll("audio")) audio.pause();
  }

  #part(selector) {
    return this.figure.querySelector(selector);
  }

  #box() {
    const { seconds, start, length } = this.#snippet;
    const onset = Math.max(seconds - this.#margin, start);
    const offset = Math.min(seconds + this.#margin, start + length);
    return this.edges ?? { onset, offset };
  }

  #drawBox() {
    const box = this.#box();
    const percent = (seconds) => `${(100 * seconds) / this.#snippet.length}%`;
    this.#part(".box").style.left = percent(box.onset - this.#snippet.start);
    this.#part(".box").style.width = percent(box.offset - box.onset);
    this.#part(".edges").textContent = this.edges ? `${box.onset.toFixed(2)} to ${box.offset.toFixed(2)} s` : "";
    for (const handle of this.figure.querySelectorAll(".edge")) {
      handle.ariaValueMin = this.#snippet.start;
      handle.ariaValueMax = this.#snippet.start + this.#snippet.length;
      handle.ariaValueNow = box[handle.id].toFixed(2);
    }
  }

  #makeMovable(handle) {
    let grip = null; // where a drag began, so that a mere click moves nothing
    handle.addEventListener("pointerdown", (event) => {
      grip = { x: event.clientX, seconds: this.#box()[handle.id] };
      handle.setPointerCapture(event.pointerId);
    });
    handle.addEventListener("lostpointercapture", () => (grip = null));
    handle.addEventListener("pointermove", (event) => {
      if (!grip || event.clientX === grip.x) return;
      const share = (event.clientX - grip.x) / this.#part("img").clientWidth;
      this.#moveEdge(handle.id, grip.seconds + share * this.#snippet.length);
    });
    handle.addEventListener("keydown", (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (direction) this.#moveEdge(handle.id, this.#box()[handle.id] + direction * EDGE_STEP_SECONDS);
    });
  }

  // The event stays within the snippet, and keeps a part of the second that was asked about.
  #moveEdge(edge, wanted) {
    const { seconds, start, length } = this.#snippet;
    const reach = this.#margin - EDGE_STEP_SECONDS;
    let { onset, offset } = this.#box();
    if (edge === "onset") onset = Math.max(start, Math.min(wanted, offset - EDGE_STEP_SECONDS, seconds + reach));
    else offset = Math.min(start + length, Math.max(wanted, onset + EDGE_STEP_SECONDS, seconds - reach));
    this.edges = { onset: Number(onset.toFixed(2)), offset: Number(offset.toFixed(2)) };
    this.#drawBox();
  }

  #moveCursor() {
    const audio = this.#part("audio");
    this.#part(".cursor").hidden = audio.paused;
    this.#part(".cursor").style.left = `${(100 * audio.currentTime) / audio.duration}%`;
    if (!audio.paused) requestAnimationFrame(() => this.#moveCursor());
  }
}
