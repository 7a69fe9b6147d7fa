// The page itself: what it shows of the answers, and what its buttons and keys do.

// An answer that comes sooner after its question appeared was meant for the question before.
const LEAST_MILLISECONDS_TO_ANSWER = 500;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const table = data.verdicts;
const questionsByKey = new Map(data.questions.map((question) => [keyOf(question), question]));
const storage = new AnswerStorage(data);
const candidate = new Player(byId("candidate"), data.margin);
const example = new Player(byId("example"), data.margin);

let reopened = null; // a question that the listener has gone back to
let current = null;
let shownAt = 0;

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// Returns each question's own row and state: open, skipped, answered, or settled by a nearby answer.
function statesOf(answers) {
  const rows = rowsByKey(currentRows(answers, table));
  const decided = new Map(data.questions.map((question) => [question.filename, []]));
  for (const row of rows.values()) if (isDecided(row)) decided.get(row.filename)?.push(row);
  const changes = allChanges(answers);
  return data.questions.map((question) => {
    // Other audio may once have had this name.
    const isOfItsAudio = (other) => (other.others?.recording_id || question.recordingId) === question.recordingId;
    const inRecording = decided.get(question.filename).filter(isOfItsAudio);
    const row = rows.get(keyOf(question));
    // The yes that "another class" added beside the question's own no.
    const instead = inRecording.find(
      (other) => other.seconds === question.seconds && changes[keyOf(other)] && !questionsByKey.has(keyOf(other)),
    );
    const settles = (other) =>
      other.class === question.class && Math.abs(other.seconds - question.seconds) < data.apart;
    let state = "open";
    if (isDecided(row)) state = "answered";
    else if (inRecording.some(settles)) state = "settled";
    else if (answers.skipped.includes(keyOf(question))) state = "skipped";
    return { question, state, row, instead: state === "answered" ? instead : undefined };
  });
}

// Showing

function show() {
  const answers = storage.read();
  const isOutOfDate = storage.isOutOfDate();
  byId("out-of-date").hidden = !isOutOfDate;
  byId("work").hidden = byId("tools").hidden = isOutOfDate;
  byId("no-storage").hidden = storage.works;

  const states = statesOf(answers);
  const label = byId("filter").value;
  const chosen = states.filter(({ question }) => !label || question.class === label);
  const next = states.find(({ question }) => question === reopened) ?? chosen.find(({ state }) => state === "open");
  showQuestion(isOutOfDate ? undefined : next);
  if (!next) showEnd(states, label);

  const done = chosen.filter(({ state }) => state === "answered" || state === "settled").length;
  Object.assign(byId("progress"), { max: chosen.length || 1, value: done });
  byId("count").textContent = `${done} of ${chosen.length}`;
  byId("undo").disabled = !answers.undoSteps.length;
  showWhatIsSaved(answers);
  showList(answers, states);
}

function showQuestion(next) {
  const question = next?.question ?? null;
  for (const id of ["question", "candidate", "help"]) byId(id).hidden = !question;
  for (const id of ["yes", "no", "another", "skip"]) byId(id).disabled = !question;
  byId("end").hidden = Boolean(question);
  const sample = data.examples.find((shown) => shown.class === question?.class);
  byId("example").hidden = !sample;
  if (question) byId("reason").textContent = reasonFor(next);
  if (question === current) return;

  current = question;
  shownAt = performance.now();
  Player.stopAll();
  byId("classes").close();
  if (!question) return;
  byId("class").textContent = question.class;
  byId("score-help").hidden = question.score === undefined;
  const { onset, offset } = next.instead ?? next.row ?? {};
  candidate.show(question, "", typeof onset === "number" && typeof offset === "number" ? { onset, offset } : null);
  if (sample) {
    example.show(sample, sample.confirmed ? "Confirmed example: " : "Example, tagged by a person and timed by the model: ");
  }
}

function reasonFor(entry) {
  const { reason, score } = entry.question;
  const sentences = [reason];
  if (score !== undefined) sentences.push(`The model scores this moment ${score.toFixed(2)}.`);
  if (entry.state === "answered") sentences.push(`You answered: ${answerIn(entry)}.`);
  return sentences.join(" ").trim();
}

function answerIn({ state, row, instead }) {
  if (state === "skipped") return "skipped";
  const { present, onset, offset } = instead ?? row;
  const edges = present === "yes" && onset !== "" ? `, from ${onset} to ${offset} s` : "";
  return (instead ? `no, it is ${instead.class}` : present) + edges;
}

function showEnd(states, label) {
  const open = states.filter(({ state }) => state === "open").length;
  const skipped = states.filter(({ state }) => state === "skipped").length;
  let text = "Every question has an answer.";
  if (!states.length) text = data.whyEmpty;
  else if (open) text = `No more about ${label}. Other classes have ${counted(open, "question")} left.`;
  else if (skipped) text = `Only ${counted(skipped, "skipped question")} left. You can open them in the list below.`;
  byId("remaining").textContent = text;
  byId("all-classes").hidden = !open;
  byId("next-step").textContent = open || !states.length ? "" : `Click Save. ${whereToPutTheFile()}`;
}

function whereToPutTheFile() {
  const { name, path, setting } = data.file;
  const isReplaceable = path && !/\.xls[xm]$/i.test(path);
  const step = isReplaceable ? `in place of ${path}` : `beside your study's settings, name it there as ${setting}`;
  return `Put the downloaded ${name} ${step}, and run the pipeline again.`;
}

const changesNotDownloaded = (answers) => changesMissingFrom(downloadedRows(answers, table), answers.fresh);

function showWhatIsSaved(answers) {
  const total = [...rowsByKey(currentRows(answers, table)).values()].filter(isDecided).length;
  const unsaved = countOf(changesNotDownloaded(answers));
  const offered = countOf(changesMissingFrom(table, changesIn(answers.downloads)));
  const sentences = [`${counted(total, "verdict")} in all.`];
  if (unsaved) sentences.push(`${counted(unsaved, "change")} not saved yet.`);
  if (offered) {
    sentences.push(`${counted(offered, "change")} offered as a download; this page cannot see if it was kept.`);
    if (!unsaved) sentences.push(whereToPutTheFile());
  }
  byId("saved").textContent = sentences.join(" ");

  const overruled = countOf(answers.overruled);
  byId("overruled").hidden = !overruled;
  byId("overruled-count").textContent = counted(overruled, "answer");
}

function showList(answers, states) {
  const listed = states.filter(({ state }) => state === "answered" || state === "skipped");
  const items = listed.map((entry) =>
    listItem(entry.question, answerIn(entry), {
      Change: () => reopen(entry.question),
      Remove: () => makeChanges(withdrawalOf(entry), keyOf(entry.question)),
    }),
  );

  // Answers from earlier builds have no sound here, but can still be corrected.
  const shown = new Set(listed.flatMap(({ row, instead }) => [row, instead].filter(Boolean).map(keyOf)));
  for (const [key, row] of Object.entries(changesMissingFrom(table, allChanges(answers)))) {
    if (!isDecided(row) || shown.has(key)) continue;
    const opposite = { ...row, present: row.present === "yes" ? "no" : "yes", onset: "", offset: "" };
    items.push(
      listItem(row, answerIn({ row }), {
        [`Make it ${opposite.present}`]: () => makeChanges({ [key]: opposite }),
        Remove: () => makeChanges(withdrawalOf({ row })),
      }),
    );
  }
  byId("list").hidden = !items.length;
  byId("list-count").textContent = items.length;
  byId("answers").replaceChildren(...items);
}

function listItem(moment, answer, actions) {
  const item = document.createElement("li");
  const text = document.createElement("span");
  text.textContent = `${moment.class} in ${moment.filename} at ${moment.seconds.toFixed(1)} s: ${answer}`;
  item.append(text, ...Object.entries(actions).map(([label, action]) => newButton(label, action)));
  return item;
}

function newButton(label, action) {
  const button = document.createElement("button");
  button.textContent = label;
  onPress(button, action);
  return button;
}

// Acting

// Every change to the answers goes through here.
function edit(change) {
  if (!storage.isOutOfDate()) storage.change(change);
  show();
}

function makeChanges(changes, question = null) {
  edit((answers) => applyChanges(answers, table, changes, { question }));
}

// `heard` is the class that is in the box, or null for a plain no.
function answer(heard) {
  if (!current || performance.now() - shownAt < LEAST_MILLISECONDS_TO_ANSWER) return;
  const { filename, seconds } = current;
  const others = { recording_id: current.recordingId };
  const rowOf = (label, present) => ({ filename, class: label, seconds, present, onset: "", offset: "", others });
  const rows = heard === current.class ? [] : [rowOf(current.class, "no")];
  if (heard !== null) rows.push({ ...rowOf(heard, "yes"), ...candidate.edges });
  moveOn(rows);
}

// Without rows, the question is skipped.
function moveOn(rows) {
  if (!current) return;
  const question = current;
  const mayReplace = question === reopened && rows.length > 0;
  reopened = null;
  edit((answers) => {
    const entry = statesOf(answers).find((other) => other.question === question);
    // A skip erases no answer, and neither does a tab that has yet to learn of one.
    if (entry.state === "answered" && !mayReplace) return;
    const changes = withdrawalOf(entry);
    for (const row of rows) changes[keyOf(row)] = row;
    applyChanges(answers, table, changes, { question: keyOf(question), skip: !rows.length });
  });
  candidate.play();
}

// Returns the changes that take an answer back. A row that said "unsure" in the file says so again.
function withdrawalOf({ row, instead }) {
  const changes = {};
  for (const key of [row, instead].filter(isDecided).map(keyOf)) {
    changes[key] = table.find((saved) => keyOf(saved) === key && !isDecided(saved)) ?? null;
  }
  return changes;
}

function undo() {
  edit((answers) => (reopened = questionsByKey.get(undoLastStep(answers)) ?? null));
}

function reopen(question) {
  reopened = question;
  show();
  window.scrollTo(0, 0);
  candidate.play();
}

function askForAnotherClass() {
  if (!current) return;
  const others = data.classes.filter((label) => label !== current.class);
  byId("class-buttons").replaceChildren(...others.map((label) => newButton(label, () => answer(label))));
  byId("classes").showModal();
}

function save() {
  edit((answers) => {
    const file = new Blob([toCsv(currentRows(answers, table))], { type: "text/csv" });
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: data.file.name }).click();
    noteDownload(answers, table);
  });
}

async function load(file) {
  try {
    const rows = fromCsv(new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
    edit((answers) => {
      const added = addRows(answers, table, rows);
      byId("loaded").textContent = `${file.name} has ${counted(rows.length, "row")}, ${added} of them new or changed.`;
    });
  } catch (error) {
    const cause = error instanceof TypeError ? "it is not UTF-8 text" : error.message;
    byId("loaded").textContent = `Nothing was loaded from ${file.name}: ${cause}.`;
  }
  byId("file").value = "";
}

function settleOverruled(putBack) {
  edit((answers) => {
    if (putBack) applyChanges(answers, table, answers.overruled);
    answers.overruled = {};
  });
}

function chooseClass(label) {
  byId("filter").value = label;
  reopened = null;
  show();
}

// The second click of a double click is no press: by then the button is about something else.
function onPress(button, action) {
  button.addEventListener("click", (event) => event.detail > 1 || action());
}

const actions = {
  play: () => candidate.play(),
  "play-example": () => example.play(),
  yes: () => answer(current?.class),
  no: () => answer(null),
  another: askForAnotherClass,
  skip: () => moveOn([]),
  undo,
  save,
  load: () => byId("file").click(),
  cancel: () => byId("classes").close(),
  "all-classes": () => chooseClass(""),
  "put-back": () => settleOverruled(true),
  "leave-out": () => settleOverruled(false),
  "use-anyway": () => {
    storage.makeNewest();
    show();
  },
};
const keys = { " ": "play", p: "play", e: "play-example", y: "yes", n: "no", a: "another", s: "skip", u: "undo" };

for (const [id, action] of Object.entries(actions)) onPress(byId(id), action);
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault(); // or it presses a button again
  const isTyping = event.target === byId("filter") || byId("classes").open;
  const action = actions[keys[event.key.toLowerCase()]];
  if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.activeElement.blur(); // or the space bar would also press the last button
  if (!event.repeat) action();
});

// While the Class list has the focus, letters search in it. Enter gives the keys back to the page.
// So does a choice with the mouse.
let isTypingInFilter = false;
byId("filter").addEventListener("pointerdown", () => (isTypingInFilter = false));
byId("filter").addEventListener("keydown", () => (isTypingInFilter = true));
byId("filter").addEventListener("keyup", (event) => event.key === "Enter" && event.target.blur());
byId("filter").addEventListener("change", (event) => {
  if (!isTypingInFilter) event.target.blur();
  chooseClass(event.target.value);
});
byId("file").addEventListener("change", (event) => event.target.files.length && load(event.target.files[0]));
window.addEventListener("storage", () => {
  reopened = null; // what the other tab did may be about this very question
  show();
});
window.addEventListener("pageshow", show);
window.addEventListener("beforeunload", (event) => {
  if (!storage.works && countOf(changesNotDownloaded(storage.read()))) event.preventDefault();
});

document.title = byId("title").textContent = data.title;
for (const name of document.querySelectorAll(".file-name")) name.textContent = data.file.name;
for (const label of [...new Set(data.questions.map((question) => question.class))].sort()) {
  byId("filter").add(new Option(label, label));
}
byId("another").hidden = data.classes.length < 2;
storage.open();
show();
