"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const STORE = `weaksound review ${data.study}`;
const MARK_SECONDS = 0.5;

const keyOf = (moment) => JSON.stringify([moment.filename, moment.class, moment.seconds]);
const earlier = new Map(data.verdicts.map((verdict) => [keyOf(verdict), verdict]));
const skipped = new Set();
const history = [];
let answers = new Map(); // given in this browser, on this page or on an earlier build of it
let current = null;

// Each change reads the store again, so that two tabs do not overwrite one another.
function changeAnswers(change) {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE) ?? "[]");
    if (byId("warning").hidden) answers = new Map(stored.map((answer) => [keyOf(answer), answer]));
  } catch {
    warnOfStore();
  }
  change();
  try {
    localStorage.setItem(STORE, JSON.stringify([...answers.values()]));
  } catch {
    warnOfStore();
  }
}

function warnOfStore() {
  byId("warning").textContent = "This browser keeps nothing for this page. Save before you close it.";
  byId("warning").hidden = false;
}

// Once the table holds a saved answer, the table has the last word, since people edit it.
function forgetWhatTheTableHolds() {
  for (const [key, answer] of answers) {
    if (earlier.has(key) && (answer.saved || answer.present === earlier.get(key).present)) answers.delete(key);
  }
}

function isSettled(question) {
  return [...answers.values(), ...earlier.values()].some(
    (verdict) =>
      verdict.filename === question.filename && Math.abs(verdict.seconds - question.seconds) < data.apart,
  );
}

function answer(present) {
  if (!current) return;
  const { filename, class: label, seconds } = current;
  history.push(current);
  if (present === null) skipped.add(current);
  else changeAnswers(() => answers.set(keyOf(current), { filename, class: label, seconds, present }));
  show();
  play("suspect");
}

function undo() {
  const last = history.pop() ?? data.questions.find((q) => keyOf(q) === [...answers.keys()].pop());
  if (!last) return;
  if (!skipped.delete(last)) changeAnswers(() => answers.delete(keyOf(last)));
  if (byId("filter").value !== last.class) byId("filter").value = "";
  show(last);
}

function show(chosen) {
  const label = byId("filter").value;
  const questions = data.questions.filter((question) => !label || question.class === label);
  const open = questions.filter((question) => !isSettled(question));
  current = chosen ?? open.find((question) => !skipped.has(question)) ?? null;

  const done = questions.length - open.length;
  Object.assign(byId("progress"), { max: questions.length || 1, value: done });
  byId("count").textContent = `${done} of ${questions.length}`;
  const unsaved = [...answers.values()].filter((given) => !given.saved).length;
  byId("saved").textContent = `${allVerdicts().length} verdicts in all, ${unsaved} not saved yet.`;
  for (const id of ["yes", "no", "skip"]) byId(id).disabled = !current;
  byId("question").hidden = !current;
  byId("end").hidden = Boolean(current);
  if (current) showQuestion();
  else if (!data.questions.length) byId("end").textContent = data.whyEmpty;
  else if (open.length) byId("end").textContent = `Only ${open.length} skipped are left. Reload to see them again.`;
  else byId("end").textContent = "That is all. Save the verdicts, and run the pipeline again.";
}

function showQuestion() {
  byId("class").textContent = current.class;
  const score = current.score.toFixed(2);
  byId("reason").textContent = current.tagged
    ? `The recording has this tag, but this moment scores only ${score}.`
    : `The recording lacks this tag, and this moment scores ${score}.`;
  showSnippet("suspect", current, "");
  const example = data.examples.find((own) => own.class === current.class);
  byId("example").hidden = !example;
  if (example) {
    const kind = example.confirmed ? "Confirmed example" : "Example, tagged by a person and timed by the model";
    showSnippet("example", example, `${kind}: `);
  }
}

function showSnippet(id, snippet, prefix) {
  const part = (selector) => byId(id).querySelector(selector);
  const percent = (seconds) => `${(100 * seconds) / snippet.length}%`;
  part("img").src = snippet.picture;
  part("audio").src = snippet.sound;
  part("figcaption").textContent = `${prefix}${snippet.filename} at ${snippet.seconds.toFixed(1)} s`;
  part(".from").textContent = `${snippet.start.toFixed(1)} s`;
  part(".to").textContent = `${(snippet.start + snippet.length).toFixed(1)} s`;
  part(".top").textContent = `${(snippet.top_hertz / 1000).toFixed(0)} kHz, mel scale`;
  part(".mark").style.left = percent(snippet.seconds - MARK_SECONDS - snippet.start);
  part(".mark").style.width = percent(2 * MARK_SECONDS);
}

function play(id) {
  for (const audio of document.querySelectorAll("audio")) audio.pause();
  if (!current || byId(id).hidden) return;
  const audio = byId(id).querySelector("audio");
  audio.currentTime = 0;
  audio.play().catch(() => {}); // the next question may interrupt it
}

function moveCursors() {
  for (const figure of document.querySelectorAll("figure")) {
    const audio = figure.querySelector("audio");
    figure.querySelector(".cursor").hidden = audio.paused;
    figure.querySelector(".cursor").style.left = `${(100 * audio.currentTime) / audio.duration}%`;
  }
  requestAnimationFrame(moveCursors);
}

function allVerdicts() {
  return [...new Map([...earlier, ...answers]).values()];
}

// The apostrophe keeps a spreadsheet from running a name as a formula.
function asCell(text) {
  const plain = /^'*[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\n\r]/.test(plain) ? `"${plain.replaceAll('"', '""')}"` : plain;
}

function save() {
  changeAnswers(() => answers.forEach((given) => (given.saved = true)));
  const rows = allVerdicts().map((v) => [asCell(v.filename), asCell(v.class), v.seconds, v.present ? "yes" : "no"]);
  const text = ["filename,class,seconds,present", ...rows.map((row) => row.join(",")), ""].join("\n");
  const mark = /[^\x00-\x7f]/.test(text) ? "\ufeff" : ""; // without it Excel garbles accents
  const href = URL.createObjectURL(new Blob([mark + text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "verdicts.csv" }).click();
  show(current);
}

const actions = {
  play: () => play("suspect"),
  "play-example": () => play("example"),
  yes: () => answer(true),
  no: () => answer(false),
  skip: () => answer(null),
  undo,
  save,
};
const keys = { " ": "play", p: "play", e: "play-example", y: "yes", n: "no", s: "skip", u: "undo" };

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
for (const figure of document.querySelectorAll("figure")) {
  figure.querySelector(".spectrogram").addEventListener("click", () => play(figure.id));
}
document.addEventListener("keydown", (event) => {
  const action = actions[keys[event.key.toLowerCase()]];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.activeElement.blur(); // or the space bar would also press the last button
  if (!event.repeat) action();
});
byId("filter").addEventListener("change", () => show());
window.addEventListener("beforeunload", (event) => {
  if (!byId("warning").hidden && [...answers.values()].some((given) => !given.saved)) event.preventDefault();
});

document.title = byId("title").textContent = `Review: ${data.title}`;
for (const label of [...new Set(data.questions.map((question) => question.class))].sort()) {
  byId("filter").add(new Option(label, label));
}
changeAnswers(forgetWhatTheTableHolds);
show();
moveCursors();
