// Small parts that every screen uses.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Runs an action, and shows what has gone wrong until a later one succeeds.
async function attempt(action) {
  try {
    await action();
    byId("error").textContent = "";
  } catch (error) {
    byId("error").textContent = error.message;
  }
}

// The second click of a double click is no press: by then the button is about something else.
function onPress(button, action) {
  button.addEventListener("click", (event) => event.detail > 1 || attempt(action));
  return button;
}

const newButton = (text, action, properties = {}) => onPress(element("button", properties, text), action);

// Leaves an open list alone if nothing has changed.
function setOptions(select, all, values) {
  const wanted = [...(all ? [["", all]] : []), ...values.map((value) => (Array.isArray(value) ? value : [value, value]))];
  const shown = [...select.options].map((option) => [option.value, option.text]);
  if (JSON.stringify(shown) === JSON.stringify(wanted)) return;
  const chosen = select.value;
  select.replaceChildren(...wanted.map(([value, text]) => new Option(text, value)));
  if (wanted.some(([value]) => value === chosen)) select.value = chosen;
}

// Some browsers refuse to store anything for a file, or are full.
function stored(store, key, value) {
  try {
    if (value !== undefined) window[store].setItem(key, JSON.stringify(value));
    return JSON.parse(window[store].getItem(key));
  } catch {
    return null;
  }
}

// A server has another port at each start, which only a cookie outlasts. A file has no cookies.
function storedName(name) {
  if (location.protocol === "file:") return stored("localStorage", "weaksound listener", name);
  if (name !== undefined) document.cookie = `weaksound_listener=${encodeURIComponent(name)}; path=/; max-age=31536000; samesite=strict`;
  const found = document.cookie.match(/(?:^|; )weaksound_listener=([^;]*)/);
  return found && decodeURIComponent(found[1]);
}

function describe(moment, seconds = moment.seconds) {
  const place = `${moment.filename} at ${seconds.toFixed(1)} s`;
  return [moment.site, clockAt(moment, seconds), place].filter(Boolean).join(" · ");
}

// The recorder's own clock, and not this computer's.
function clockAt({ clock, seconds }, then) {
  if (!clock) return "";
  const wall = new Date(Date.parse(`${clock.slice(0, 19).replace(" ", "T")}Z`) + 1000 * (then - seconds));
  return `${wall.toISOString().slice(0, 19).replace("T", " ")} ${clock.slice(19)}`.trim();
}

let lastStamp = 0;

// No two rows get the same time, so that it tells them apart.
function newRow({ filename, seconds, recording_id }, label, present, edges = null) {
  lastStamp = Math.max(lastStamp + 1, Date.now());
  const about = { recording_id, listener: listenerName(), answered: new Date(lastStamp).toISOString() };
  return { filename, class: label, seconds, present, onset: null, offset: null, ...edges, ...about };
}

const listenerName = () => byId("listener").value.trim().replace(/\s+/g, " ");
const edgesOf = (row) => (row && row.onset !== null ? { onset: row.onset, offset: row.offset } : null);
const answerIn = (row) => (row.present ? "yes" : "no") + (edgesOf(row) ? `, from ${row.onset} to ${row.offset} s` : "");

// Calls `use` with the class that the listener picks, or with a new one's name.
function askForClass(classes, takesNew, use) {
  const dialog = byId("classes");
  const form = byId("new-class");
  const choose = (name) => {
    dialog.close();
    return use(classes.find((label) => label.toLowerCase() === name.toLowerCase()) ?? name);
  };
  byId("class-buttons").replaceChildren(...classes.map((label) => newButton(label, () => choose(label))));
  form.hidden = !takesNew;
  form.reset();
  form.onsubmit = (event) => {
    event.preventDefault();
    const name = form.elements[0].value.trim().replace(/\s+/g, " ");
    if (name) attempt(() => choose(name));
  };
  dialog.showModal();
}

// A screen's list. `load` takes a page's number, and `draw` one item.
class PagedList {
  #page = 0;
  #turn = 0;

  constructor(section, load, draw, whyEmpty) {
    Object.assign(this, { section, load, draw, whyEmpty });
    for (const field of section.querySelectorAll(".toolbar :is(input, select)")) {
      field.addEventListener(field.matches("select") ? "change" : "input", () => attempt(() => this.show(0)));
    }
  }

  async show(page = this.#page) {
    const turn = ++this.#turn;
    const { items, total, size } = await this.load(page);
    if (turn !== this.#turn) return;
    if (page && !items.length) return this.show(page - 1);
    this.#page = page;
    this.isEmpty = !total;
    this.section.querySelector(".items").replaceChildren(...items.map(this.draw));
    const end = page * size + items.length;
    const parts = [
      newButton("Previous", () => this.show(page - 1), { disabled: !page }),
      `${page * size + 1} to ${end} of ${total}`,
      newButton("Next", () => this.show(page + 1), { disabled: end === total }),
    ];
    this.section.querySelector(".pager").replaceChildren(...(total ? parts : [this.whyEmpty()]));
  }
}
