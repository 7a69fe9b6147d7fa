// Putting the page together: its screens, its notices, and what its buttons and keys do.

const desk = new Desk();
const asking = new Asking();
const screens = { questions: { show: () => asking.refresh() }, answers: answersScreen(), ...desk.screens() };
const shownScreen = () => (Object.hasOwn(screens, location.hash.slice(1)) ? location.hash.slice(1) : "questions");

function showScreen() {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== shownScreen();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${shownScreen()}` ? "page" : null;
  return screens[shownScreen()].show();
}

function showNotices({ status, problem, undone }) {
  byId("status").textContent = status;
  byId("problem").textContent = problem;
  byId("undone").hidden = !undone.length;
  byId("undone").querySelector("span").textContent = counted(undone.length, "change");
}

const actions = {
  yes: () => asking.yes(),
  no: () => asking.answer(null),
  another: () => asking.another(),
  skip: () => asking.skip(),
  undo: () => asking.undo(),
  unskip: () => {
    asking.setSkipped([]);
    return asking.next();
  },
  cancel: () => byId("classes").close(),
};
const keysOfScreens = {
  questions: {
    ...{ y: actions.yes, n: actions.no, a: actions.another, s: actions.skip, u: actions.undo },
    " ": () => asking.candidate.play(),
    p: () => asking.candidate.play(),
    b: () => asking.candidate.playBox(),
    e: () => asking.example.play(),
  },
  recordings: { " ": () => screens.recordings.viewer.play(), b: () => screens.recordings.viewer.playBox() },
};

for (const [id, action] of Object.entries(actions)) onPress(byId(id), action);
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault(); // or it presses a button again
  const isTyping = event.target.matches("input:not([type=range]), select") || byId("classes").open;
  const action = keysOfScreens[shownScreen()]?.[event.key.toLowerCase()];
  if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.activeElement.blur(); // or the space bar would also press the last button
  if (!event.repeat) attempt(action);
});

// While a field has the focus, letters go to it. Enter gives the keys back to the page, and so does
// a choice with the mouse.
let isTypingInField = false;
document.addEventListener("pointerdown", () => (isTypingInField = false));
document.addEventListener("keydown", () => (isTypingInField = true));
document.addEventListener("change", ({ target }) => target.matches("select") && !isTypingInField && target.blur());
document.addEventListener("keyup", ({ key, target }) => key === "Enter" && target.matches("select, #listener") && target.blur());

for (const id of ["queue", "filter"]) byId(id).addEventListener("change", () => attempt(() => asking.next()));
byId("listener").addEventListener("input", () => storedName(listenerName()));
window.addEventListener("hashchange", () => attempt(showScreen));

document.title = byId("title").textContent = data.title;
document.body.className = desk.isServed ? "is-served" : "is-offline";
byId("new-names").hidden = !data.takesNewClasses;
byId("listener").value = storedName() ?? data.listener ?? "";
attempt(() => asking.refresh().then(showScreen));
