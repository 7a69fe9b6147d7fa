// The desk of `weaksound listen`. The study's tables are the only copy of any answer.

const SOUNDS_KEPT = 8;

class Desk {
  isServed = true;
  #sounds = new Map();

  screens() {
    setOptions(byId("queue"), "", Object.entries(data.queues).map(([name, { title }]) => [name, title]));
    setOptions(byId("answers-table"), "", Object.entries(data.tables));
    const screens = { browse: browsingScreen(), recordings: recordingsScreen() };
    setInterval(() => this.#poll(screens), 500);
    onPress(byId("put-back"), async () => {
      for (const { table, edit } of asking.view.undone) await this.edit(table, [edit]);
      await asking.next();
    });
    onPress(byId("let-go"), () => this.request("let_go", {}).then(() => asking.refresh()));
    return screens;
  }

  async request(name, values) {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) };
    const response = await fetch(name, options).catch(() => null);
    if (response?.ok) return response.json();
    const { error, isOutdated } = (await response?.json().catch(() => null)) ?? {};
    const message = error ?? "weaksound listen does not answer. Every answer before this one is in the table.";
    throw Object.assign(new Error(message), { isOutdated });
  }

  view(values) {
    return this.request("view", values);
  }

  edit(table, edits) {
    return this.request("edit", { table, edits });
  }

  answers(values) {
    return this.request("answers", values);
  }

  sound({ recording_id }, start, end) {
    const key = JSON.stringify([recording_id, start, end]);
    if (!this.#sounds.has(key)) {
      this.#sounds.set(key, this.request("sound", { recording: recording_id, start, end }).then(decoded));
      this.#sounds.get(key).catch(() => this.#sounds.delete(key));
      if (this.#sounds.size > SOUNDS_KEPT) this.#sounds.delete(this.#sounds.keys().next().value);
    }
    return this.#sounds.get(key);
  }

  atTheEnd(queue) {
    return queue.why_empty;
  }

  #isPolling = false;

  async #poll(screens) {
    if (this.#isPolling || document.hidden || byId("questions").ariaBusy === "true") return;
    this.#isPolling = true;
    try {
      await asking.refresh();
      const waiting = screens[location.hash.slice(1)];
      if (waiting?.isEmpty) await waiting.show();
    } catch (error) {
      byId("problem").textContent = error.message;
    }
    this.#isPolling = false;
  }
}
