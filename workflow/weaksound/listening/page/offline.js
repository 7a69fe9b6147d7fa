// The desk of a page that is one file. It holds only the answers that were given in it.

const ANSWERS_ON_A_PAGE = 100;

class Desk {
  isServed = false;
  #journal = new Journal({ ...data, table: data.queue.table });

  screens() {
    onPress(byId("save"), () => {
      this.#journal.save();
      return asking.refresh();
    });
    // Another tab has written.
    window.addEventListener("storage", () => attempt(() => asking.refresh().then(showScreen)));
    window.addEventListener("beforeunload", (event) => {
      if (!this.#journal.isKept && this.#journal.unsaved()) event.preventDefault();
    });
    this.#showOtherPages();
    return {};
  }

  async view({ label, skipped }) {
    const answered = new Set(this.#rows().map((row) => String(placeOf(row))));
    const isOpen = (moment) => !answered.has(String(placeOf(moment)));
    const open = data.questions.filter((moment) => isOpen(moment) && ["", moment.class].includes(label));
    const questions = open.filter((moment) => !skipped.some((key) => String(key) === String(placeOf(moment))));
    const progress = data.classes.flatMap((name) => {
      const all = data.questions.filter((moment) => moment.class === name);
      const left = all.filter(isOpen).length;
      const tally = `${all.length - left} of ${all.length} on this page`;
      return all.length ? [{ label: name, tally, advice: "", is_done: !left }] : [];
    });
    return {
      status: this.#status(),
      problem: this.#journal.isKept ? "" : "This browser keeps nothing for this page. Save before you close it.",
      isReady: true,
      classes: [...new Set([...data.classes, ...this.#rows().map((row) => row.class)])],
      questions: questions.slice(0, 3),
      skipped: open.length - questions.length,
      progress,
      examples: data.examples,
      undone: [],
    };
  }

  async edit(_table, edits) {
    const stamps = new Set(this.#rows().map((row) => row.answered));
    if (edits.some(({ before }) => before && !stamps.has(before.answered))) {
      throw Object.assign(new Error("That answer has been changed in another tab, and stays as it is there."), { isOutdated: true });
    }
    for (const edit of edits) this.#journal.add(edit);
  }

  async answers({ text, page }) {
    const holdsText = (row) => `${row.filename} ${row.class} ${row.listener}`.toLowerCase().includes(text.toLowerCase());
    const rows = this.#rows().reverse().filter(holdsText);
    const items = rows.slice(page * ANSWERS_ON_A_PAGE, (page + 1) * ANSWERS_ON_A_PAGE).map((row) => {
      const asked = data.questions.find((moment) => moment.recording_id === row.recording_id && moment.seconds === row.seconds);
      return { row, moment: { ...asked, class: row.class, score: undefined } };
    });
    return { items, total: rows.length, size: ANSWERS_ON_A_PAGE };
  }

  sound(moment) {
    return decoded(moment.snippet);
  }

  atTheEnd(queue) {
    return data.questions.length ? "Every question has an answer. Click Save." : queue.why_empty;
  }

  #rows() {
    const rows = new Map();
    for (const { before, after } of this.#journal.edits()) {
      if (before) rows.delete(before.answered);
      if (after) rows.set(after.answered, after);
    }
    return [...rows.values()];
  }

  #status() {
    const unsaved = this.#journal.unsaved();
    if (unsaved) return `${counted(unsaved, "change")} not saved yet.`;
    return this.#journal.edits().length ? "Offered as a download. Give that file to: weaksound add FILE" : "";
  }

  #showOtherPages() {
    const others = [...Journal.others(data.id), ...ReleasedAnswers.all()].filter((other) => other.edits().length);
    const items = others.map((other) => {
      const then = (action) => () => {
        action.call(other);
        this.#showOtherPages();
      };
      const text = `${other.page.title}. ${counted(other.edits().length, "change")}, ${other.unsaved()} not saved.`;
      const forget = newButton("Forget", then(other.forget), { disabled: other.unsaved() > 0 });
      return element("li", {}, element("span", {}, text), newButton("Save", then(other.save)), forget);
    });
    byId("earlier").querySelector("ul").replaceChildren(...items);
    byId("earlier").hidden = !items.length;
    byId("other-pages").hidden = !others.some((other) => other.unsaved());
  }
}
