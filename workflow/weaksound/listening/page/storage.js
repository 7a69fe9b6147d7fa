// Keeping the answers in the browser, where every tab and every build of the page finds them.

class AnswerStorage {
  works = true;
  #answers = noAnswers();
  #prefix;
  #data;

  constructor(data) {
    this.#data = data;
    this.#prefix = `weaksound answers ${data.file.setting} `;
  }

  // Each use reads the browser's copy again, so that two tabs never work on different answers.
  read() {
    this.#attempt(() => (this.#answers = JSON.parse(localStorage.getItem(this.#key())) ?? noAnswers()));
    return this.#answers;
  }

  change(edit) {
    const answers = this.read();
    const result = edit(answers);
    this.#attempt(() => localStorage.setItem(this.#key(), JSON.stringify(answers)));
    return result;
  }

  // Whether a newer page, built from another table, has been opened. This one would save too little.
  isOutOfDate() {
    const { built, tableDigest } = this.read();
    return built > this.#data.built && tableDigest !== this.#data.file.digest;
  }

  open() {
    if (this.read().built < this.#data.built) this.makeNewest();
    if (!this.isOutOfDate()) this.#attempt(() => this.#takeFormerAnswers());
  }

  makeNewest() {
    const { built, file, verdicts, questions, recordings } = this.#data;
    this.change((answers) => {
      if (answers.tableDigest !== file.digest) moveToTable(answers, verdicts);
      const asked = questions.length ? questions.map((question) => question.recording) : recordings.split(" ");
      const remembered = [...new Set([...asked, ...answers.recordings])].slice(0, 200);
      Object.assign(answers, { built, tableDigest: file.digest, recordings: remembered });
    });
  }

  // A study is known by its corpus's name and by its audio. Both stay the same when it is moved,
  // and another study of the same name has other audio.
  #knownKey = null;
  #key() {
    const { recordings } = this.#data;
    const isOurs = (key) =>
      key.startsWith(this.#prefix) &&
      JSON.parse(localStorage.getItem(key)).recordings.some((digest) => recordings.includes(digest));
    this.#knownKey ??= Object.keys(localStorage).sort().find(isOurs) ?? this.#prefix + this.#data.built;
    return this.#knownKey;
  }

  // Pages of the first release kept a bare list of answers, under a digest of the study's path.
  #takeFormerAnswers() {
    const key = `weaksound review ${this.#data.formerKey}`;
    const former = JSON.parse(localStorage.getItem(key));
    if (!former) return;
    const inTable = new Set(this.#data.verdicts.map(momentOf));
    const rows = former
      .filter((answer) => !(answer.saved && inTable.has(momentOf(answer))))
      .map(({ saved, present, ...moment }) => ({ ...moment, present: present ? "yes" : "no", onset: "", offset: "" }));
    this.change((answers) => addRows(answers, this.#data.verdicts, rows));
    if (this.works) localStorage.removeItem(key);
  }

  // If the browser refuses or is full, the answers live on in this tab alone.
  #attempt(action) {
    try {
      if (this.works) action();
    } catch {
      this.works = false;
    }
  }
}
