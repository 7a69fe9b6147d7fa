// The screen of questions. An answer counts as given only once the desk has written it down.

// An answer that comes sooner after its question appeared was meant for the question before.
const LEAST_MILLISECONDS_TO_ANSWER = 500;

class Asking {
  candidate = new Viewer(byId("candidate"), "fitted");
  example = new Viewer(byId("example"), "fixed");
  view = { classes: [], examples: [], questions: [] };
  // It has a `moment` and a `table`. One that is gone back to may have the `rows` that answer it,
  // `edges`, and the screen to go `back` to.
  #current = null;
  #shownAt = 0;
  #undoSteps = []; // of this tab alone
  #skipKey = `weaksound skipped ${data.id ?? location.pathname}`;
  #skipped = stored("sessionStorage", this.#skipKey) ?? [];
  #isBusy = false;
  #turn = 0;

  get queue() {
    return data.queue ?? data.queues[byId("queue").value];
  }

  // The question on the screen stays, whatever the model has learned meanwhile.
  async refresh() {
    const turn = ++this.#turn;
    const view = await desk.view({ queue: byId("queue").value, label: byId("filter").value, skipped: this.#skipped });
    if (turn !== this.#turn) return;
    this.view = view;
    showNotices(view);
    this.#showProgress();
    if (!this.#current) await this.#show(view.questions[0] && { moment: view.questions[0], table: this.queue.table });
    for (const moment of view.questions) desk.sound(moment, ...Viewer.around(moment)).catch(() => {});
  }

  async next() {
    this.#current = null;
    await this.refresh();
  }

  async reopen(item) {
    this.#turn++;
    location.hash = "questions";
    byId("questions").hidden = false;
    window.scrollTo(0, 0);
    await this.#show(item);
    this.candidate.play();
  }

  // `heard` is the class that is in the box, or null for a plain no.
  answer(heard) {
    const item = this.#current;
    if (!item || !this.candidate.sound || performance.now() - this.#shownAt < LEAST_MILLISECONDS_TO_ANSWER) return;
    return this.#alone(async () => {
      const { moment, table, rows = [] } = item;
      const { edges } = this.candidate;
      // A second try sends the same rows, since the first may have arrived.
      const key = JSON.stringify([heard, edges]);
      if (item.tried?.key !== key) item.tried = { key, rows: rowsFor(moment, heard, edges) };
      const edits = item.tried.rows.map((after, index) => ({ before: rows[index] ?? null, after }));
      await this.write(table, edits, { ...item, edges, tried: null });
      await this.#moveOn();
    });
  }

  yes() {
    return this.answer(this.#current?.moment.class);
  }

  another() {
    if (!this.#current) return;
    const takesNew = data.takesNewClasses && this.#current.table === "verdicts";
    askForClass(this.view.classes, takesNew, (label) => this.answer(label));
  }

  skip() {
    const item = this.#current;
    if (!item) return;
    return this.#alone(() => {
      if (!item.back) {
        this.setSkipped([...this.#skipped, placeOf(item.moment)]);
        this.#undoSteps.push({ edits: [], item });
      }
      return this.#moveOn();
    });
  }

  setSkipped(skipped) {
    this.#skipped = skipped;
    stored("sessionStorage", this.#skipKey, skipped);
  }

  // Every screen writes through here. An undo goes back to `item`, if there is one.
  async write(table, edits, item = null) {
    await desk.edit(table, edits);
    this.#undoSteps.push({ table, edits, item });
    byId("undo").disabled = false;
  }

  // The desk refuses to take back a row that has been changed elsewhere.
  undo() {
    if (!this.#undoSteps.length) return;
    return this.#alone(async () => {
      const { table, edits, item } = this.#undoSteps.at(-1);
      try {
        if (edits.length) await desk.edit(table, edits.map(({ before, after }) => ({ before: after, after: before })));
        else this.setSkipped(this.#skipped.filter((key) => String(key) !== String(placeOf(item.moment))));
      } catch (error) {
        if (error.isOutdated) this.#undoSteps.pop(); // any other can be tried again
        throw error;
      }
      this.#undoSteps.pop();
      if (item) await this.reopen(item);
      await this.refresh();
    });
  }

  async #alone(action) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    byId("questions").ariaBusy = true;
    try {
      await action();
    } finally {
      this.#isBusy = false;
      byId("questions").ariaBusy = false;
    }
  }

  async #moveOn() {
    const { back } = this.#current ?? {};
    if (back) location.hash = back;
    await this.next();
    if (!back) this.candidate.play();
  }

  async #show(item) {
    this.#current = item ?? null;
    const moment = item?.moment;
    for (const id of ["question", "candidate"]) byId(id).hidden = !item;
    for (const id of ["yes", "no", "another", "skip"]) byId(id).disabled = !item;
    byId("undo").disabled = !this.#undoSteps.length;
    byId("end").hidden = Boolean(item);
    const sample = this.view.examples.find((shown) => shown.class === moment?.class);
    byId("example").hidden = !sample;
    if (!item) return this.#showEnd();

    Viewer.stopAll();
    byId("classes").close();
    byId("class").textContent = moment.class;
    byId("reason").textContent = reasonFor(item);
    if (sample && JSON.stringify(placeOf(sample)) !== JSON.stringify(placeOf(this.example.moment ?? {}))) {
      const caption = sample.confirmed ? "Example: " : "Example, tagged by a person and timed by the model: ";
      this.example.show(sample, { caption }).catch(() => (byId("example").hidden = true));
    }
    await this.candidate.show(moment, { edges: item.edges });
    this.#shownAt = performance.now();
  }

  #showEnd() {
    const { isReady, isListed, classes, skipped, status } = this.view;
    const label = byId("filter").value;
    let text = label ? `Nothing more to ask about ${label}.` : desk.atTheEnd(this.queue);
    if (skipped) text = `Only ${counted(skipped, "skipped question")} left.`;
    else if (isListed && !classes.length && !status) text = "There is no class yet. Under Recordings, mark a sound and name it.";
    else if (!isReady || (desk.isServed && status)) text = "The questions are being made.";
    byId("remaining").textContent = text;
    byId("unskip").hidden = !skipped;
  }

  #showProgress() {
    const { classes, progress } = this.view;
    byId("why").textContent = this.queue.why;
    setOptions(byId("filter"), "All classes", classes);
    const rows = progress.map(({ label, tally, advice, is_done }) =>
      element("tr", { className: is_done ? "done" : "" }, ...[label, tally, advice].map((text) => element("td", {}, text))),
    );
    byId("progress").tBodies[0].replaceChildren(...rows);
  }
}

const placeOf = (moment) => [moment.recording_id, moment.class, moment.seconds];

function rowsFor(moment, heard, edges) {
  if (heard === moment.class) return [newRow(moment, heard, true, edges)];
  const no = newRow(moment, moment.class, false);
  return heard === null ? [no] : [no, newRow(moment, heard, true, edges)];
}

function reasonFor({ moment, rows = [] }) {
  const sentences = [moment.reason, ...rows.map((row) => `The answer so far: ${answerIn(row)}.`)];
  if (moment.score !== undefined) sentences.push(`The model scores it ${moment.score.toFixed(2)}.`);
  return sentences.join(" ").trim();
}
