// The answers that a page of release 0.2.0 has left in the browser. They act as a `Journal` does.

class ReleasedAnswers {
  static all() {
    return storedKeys("weaksound answers corpora.").map((key) => new ReleasedAnswers(key));
  }

  constructor(key) {
    const [, corpus, table] = key.match(/corpora\.(.*)\.(verdicts|audit) /);
    this.key = key;
    this.page = { title: `A page of release 0.2.0: the ${table} of ${corpus}`, corpus, table };
  }

  // What was downloaded may be in the table, and corrected since; so it only fills a gap.
  // What was not is newer than the table, and takes the place of any row on its moment.
  edits() {
    const { downloads, fresh } = stored("localStorage", this.key);
    const changes = Object.assign({}, ...downloads.map((download) => download.changes), fresh);
    const edits = Object.entries(changes).map(([place, row]) => {
      const [filename, label, seconds] = JSON.parse(place);
      const before = place in fresh ? { filename, class: label, seconds, present: null } : null;
      const after = ["yes", "no"].includes(row?.present) ? releasedRow(row) : null;
      return { id: JSON.stringify([this.key, place, after?.present, after?.onset, after?.offset]), before, after };
    });
    return edits.filter(({ before, after }) => before || after);
  }

  unsaved() {
    const saved = new Set(stored("localStorage", `weaksound saved ${this.key}`) ?? []);
    return this.edits().filter(({ id }) => !saved.has(id)).length;
  }

  save() {
    saveEdits(this.page, this.edits());
    stored("localStorage", `weaksound saved ${this.key}`, this.edits().map(({ id }) => id));
  }

  forget() {
    localStorage.removeItem(this.key);
  }
}

function releasedRow({ filename, class: label, seconds, present, onset, offset }) {
  const edges = typeof onset === "number" && typeof offset === "number" ? { onset, offset } : {};
  return { filename, class: label, seconds, present: present === "yes", ...edges };
}
