// A moment on the page: its picture with axes, its sound, and the box that marks what is meant.

const USUAL_SECONDS = 4;
const [LEAST_SECONDS, LEAST_HERTZ] = [0.03, 30];

class Viewer {
  moment = null;
  edges = null; // { onset, offset }, once the listener has moved one
  sound = null; // null while it is on its way
  view = null;
  onMove = () => {};
  #part;
  #band = null; // the listener's zoom and speed hold for all sounds of one rate
  #turn = 0;

  // The box is "fixed", may be "fitted" to a sound at the moment, or is "free" to be drawn anywhere.
  constructor(figure, box) {
    figure.append(byId("viewer").content.cloneNode(true));
    Object.assign(this, { figure, box });
    this.#part = (selector) => figure.querySelector(selector);
    const actions = {
      play: () => this.play(),
      "play-box": () => this.playBox(),
      closer: () => this.#zoom(1 / 2),
      wider: () => this.#zoom(2),
      earlier: () => this.moveTo(this.#middle() - this.#span() * 0.75),
      later: () => this.moveTo(this.#middle() + this.#span() * 0.75),
      narrower: () => this.#setBand(0, 1 / 2),
      broader: () => this.#setBand(0, 2),
      lower: () => this.#setBand(-1 / 2, 1),
      higher: () => this.#setBand(1 / 2, 1),
    };
    for (const [name, action] of Object.entries(actions)) {
      this.#part(`.${name}`).addEventListener("click", () => this.sound && attempt(action));
    }
    this.#part(".speed").addEventListener("change", () => this.play());
    this.#part("audio").addEventListener("play", () => this.#moveCursor());
    for (const edge of ["onset", "offset"]) {
      if (box === "fixed") this.#part(`.${edge}`).remove();
      else this.#makeMovable(edge);
    }
    if (box === "free") this.#makeDrawable();
    else this.#part("canvas").addEventListener("click", () => this.play());
  }

  // Returns the stretch around a moment, which a page may fetch ahead.
  static around({ seconds, length }, span = USUAL_SECONDS) {
    const from = clamp(seconds - span / 2, 0, length - span);
    return [from, Math.min(from + span, length)];
  }

  async show(moment, { caption = "", edges = null, span = USUAL_SECONDS } = {}) {
    Object.assign(this, { moment, edges, caption, sound: null });
    this.#part("canvas").width = 0; // so that no picture stands under another's name
    const middle = edges ? (edges.onset + edges.offset) / 2 : moment.seconds;
    await this.moveTo(middle, Math.max(span, edges ? 1.5 * (edges.offset - edges.onset) : 0));
  }

  async moveTo(seconds, span = this.#span()) {
    const turn = ++this.#turn;
    span = clamp(span, LEAST_SECONDS, data.mostSeconds ?? Infinity);
    let [from, to] = Viewer.around({ seconds, length: this.moment.length }, span);
    let sound = this.sound;
    if (!sound || from < sound.start || to > sound.end) sound = await desk.sound(this.moment, from, to);
    if (turn !== this.#turn) return;
    // An offline page has only so much of it.
    from = clamp(from, sound.start, sound.end - (to - from));
    to = Math.min(from + span, sound.end);
    Object.assign(this, { sound, view: { from, to } });
    if (this.#band?.top !== sound.top) this.#resetBand();
    this.#draw();
    this.onMove();
  }

  play(from = this.view?.from, to = this.view?.to) {
    Viewer.stopAll();
    if (!this.sound || this.figure.closest("[hidden]")) return;
    const audio = this.#part("audio");
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(wavOf(this.sound, from, to, Number(this.#part(".speed").value)));
    this.played = { from, to };
    audio.play().catch(() => {}); // the next question may interrupt it
  }

  async playBox() {
    if (!this.sound) return;
    const { onset, offset } = this.#box();
    if (offset < this.view.from || onset > this.view.to) await this.moveTo((onset + offset) / 2);
    this.play(Math.max(onset, this.sound.start), Math.min(offset, this.sound.end));
  }

  static stopAll() {
    for (const audio of document.querySelectorAll("audio")) audio.pause();
  }

  #span() {
    return this.view.to - this.view.from;
  }

  #middle() {
    return (this.view.from + this.view.to) / 2;
  }

  #zoom(factor) {
    const { onset, offset } = this.#box();
    const isInView = onset < this.view.to && offset > this.view.from;
    return this.moveTo(isInView ? (onset + offset) / 2 : this.#middle(), this.#span() * factor);
  }

  #resetBand() {
    this.#band = { top: this.sound.top, low: 0, high: this.sound.top };
    setOptions(this.#part(".speed"), "", speedsOf(this.sound).map((speed) => [String(speed), `${speed}×`]));
    this.#part(".speed").value = usualSpeedOf(this.sound);
  }

  #setBand(shift, factor) {
    const { top, low, high } = this.#band;
    const width = clamp((high - low) * factor, LEAST_HERTZ, top);
    const bottom = clamp(low + shift * width, 0, top - width);
    this.#band = { top, low: bottom, high: bottom + width };
    this.#draw();
  }

  #draw() {
    const { from, to } = this.view;
    const { low, high } = this.#band;
    const canvas = this.#part("canvas");
    Object.assign(canvas, this.figure.matches(".card") ? { width: 240, height: 128 } : { width: 560, height: 240 });
    drawSpectrogram(canvas, this.sound, { from, to, low, high });
    drawAxis(this.#part(".seconds"), "left", from, to, 5, (value) => `${value} s`);
    drawAxis(this.#part(".hertz"), "bottom", low, high, 6, (value) => (value < 1000 ? `${value} Hz` : `${value / 1000} kHz`));
    this.#drawBox();
  }

  #box() {
    const { seconds, length } = this.moment;
    return this.edges ?? { onset: Math.max(seconds - data.margin, 0), offset: Math.min(seconds + data.margin, length) };
  }

  #drawBox() {
    const box = this.#box();
    const percent = (seconds) => `${(100 * seconds) / this.#span()}%`;
    Object.assign(this.#part(".box").style, { left: percent(box.onset - this.view.from), width: percent(box.offset - box.onset) });
    const seconds = this.box === "free" ? box.onset : this.moment.seconds;
    const fitted = this.edges ? `, from ${box.onset} to ${box.offset} s` : "";
    this.#part("figcaption").textContent = this.caption + describe(this.moment, seconds) + fitted;
    for (const handle of this.figure.querySelectorAll(".edge")) {
      const now = handle.matches(".onset") ? box.onset : box.offset;
      Object.assign(handle, { ariaValueMin: 0, ariaValueMax: this.moment.length, ariaValueNow: now.toFixed(3) });
    }
  }

  #secondsAt(event) {
    const { left, width } = this.#part("canvas").getBoundingClientRect();
    return this.view.from + ((event.clientX - left) / width) * this.#span();
  }

  // `begin` takes the seconds at which a drag began, and returns what takes those that it reaches.
  #onDrag(target, begin) {
    let move = null;
    target.addEventListener("pointerdown", (event) => {
      if (!this.sound) return;
      move = begin(this.#secondsAt(event));
      target.setPointerCapture(event.pointerId);
    });
    target.addEventListener("lostpointercapture", () => (move = null));
    target.addEventListener("pointermove", (event) => move?.(this.#secondsAt(event)));
  }

  #makeMovable(edge) {
    const handle = this.#part(`.${edge}`);
    this.#onDrag(handle, (gripped) => {
      const was = this.#box()[edge];
      return (seconds) => seconds === gripped || this.#moveEdge(edge, was + seconds - gripped);
    });
    handle.addEventListener("keydown", (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (direction && this.sound) this.#moveEdge(edge, this.#box()[edge] + (direction * this.#span()) / 80);
    });
  }

  #makeDrawable() {
    this.#onDrag(this.#part("canvas"), (began) => (seconds) => {
      const reached = clamp(seconds, this.view.from, this.view.to);
      if (Math.abs(reached - began) > this.#span() / 200) this.#setEdges(Math.min(began, reached), Math.max(began, reached));
    });
  }

  // A fitted event keeps a part of the second that was asked about.
  #moveEdge(edge, wanted) {
    const reach = this.box === "free" ? Infinity : 0.9 * data.margin;
    const least = Math.max(this.#span() / 200, 0.002);
    const { onset, offset } = this.#box();
    const { seconds } = this.moment;
    if (edge === "onset") this.#setEdges(clamp(wanted, this.view.from, Math.min(offset - least, seconds + reach)), offset);
    else this.#setEdges(onset, clamp(wanted, Math.max(onset + least, seconds - reach), this.view.to));
  }

  #setEdges(onset, offset) {
    const [first, last] = [onset, offset].map((seconds) => Number(seconds.toFixed(3)));
    if (first < last) this.edges = { onset: first, offset: last };
    this.#drawBox();
    this.onMove();
  }

  #moveCursor() {
    const audio = this.#part("audio");
    const { from, to } = this.played;
    const seconds = from + ((to - from) * audio.currentTime) / audio.duration;
    this.#part(".cursor").hidden = audio.paused;
    this.#part(".cursor").style.left = `${(100 * (seconds - this.view.from)) / this.#span()}%`;
    if (!audio.paused) requestAnimationFrame(() => this.#moveCursor());
  }
}
