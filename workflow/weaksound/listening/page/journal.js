// What was done on an offline page, as a list of edits that only ever grows.
//
// Each edit has a key of its own in the browser, so that no tab can write over another's.

const EDIT_KEY = "weaksound edit ";

class Journal {
  isKept = true;
  #unkept = [];

  constructor({ id, title, corpus, table }) {
    this.page = { id, title, corpus, table };
  }

  // Returns those of the other pages that have been used in this browser.
  static others(id) {
    const pages = new Map(Journal.#entries().map(({ page }) => [page.id, page]));
    return [...pages.values()].filter((page) => page.id !== id).map((page) => new Journal(page));
  }

  static #entries() {
    return storedKeys(EDIT_KEY).map((key) => stored("localStorage", key));
  }

  edits() {
    const entries = [...Journal.#entries(), ...this.#unkept].filter(({ page }) => page.id === this.page.id);
    return entries.sort((one, other) => one.number - other.number).map(({ edit }) => edit);
  }

  add(change) {
    const edit = { ...change, id: crypto.getRandomValues(new Uint32Array(3)).join("-") };
    const entry = { page: this.page, number: this.edits().length, edit };
    if (stored("localStorage", EDIT_KEY + edit.id, entry)) return;
    this.isKept = false;
    this.#unkept.push(entry);
  }

  #savedCount = 0;

  unsaved() {
    const saved = stored("localStorage", `weaksound saved ${this.page.id}`) ?? 0;
    return this.edits().length - Math.max(saved, this.#savedCount);
  }

  // Every save has all the edits, since a page cannot see whether an earlier one was kept.
  save() {
    const edits = this.edits();
    saveEdits(this.page, edits);
    this.#savedCount = edits.length;
    stored("localStorage", `weaksound saved ${this.page.id}`, edits.length);
  }

  forget() {
    for (const { id } of this.edits()) localStorage.removeItem(EDIT_KEY + id);
    localStorage.removeItem(`weaksound saved ${this.page.id}`);
  }
}

function storedKeys(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

function saveEdits({ corpus, table }, edits) {
  const text = JSON.stringify({ format: "weaksound.answers 1", corpus, table, edits }, null, 1);
  const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  element("a", { href, download: `${corpus}-${time}.answers.json` }).click();
}
