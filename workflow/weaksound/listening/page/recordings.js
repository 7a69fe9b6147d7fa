// The screen on which any recording can be opened, and a sound in it marked and named.

const SECONDS_OF_A_RECORDING = 16;

function recordingsScreen() {
  const viewer = new Viewer(byId("recording"), "free");
  const position = byId("position");

  async function open(moment) {
    byId("opened").hidden = false;
    byId("marked").textContent = "";
    position.max = moment.length;
    window.scrollTo(0, 0);
    await viewer.show(moment, { span: SECONDS_OF_A_RECORDING });
  }

  async function name(label) {
    const { onset, offset } = viewer.edges;
    const moment = { ...viewer.moment, seconds: Number(((onset + offset) / 2).toFixed(2)) };
    await asking.write("verdicts", [{ before: null, after: newRow(moment, label, true, viewer.edges) }]);
    byId("marked").textContent = `Written down as ${label}. Mark more, or go on to the questions.`;
    viewer.edges = null;
    byId("name-it").disabled = true;
  }

  viewer.onMove = () => {
    position.value = (viewer.view.from + viewer.view.to) / 2;
    byId("name-it").disabled = !viewer.edges;
  };
  position.addEventListener("change", () => attempt(() => viewer.moveTo(Number(position.value))));
  onPress(byId("name-it"), () => askForClass(asking.view.classes, data.takesNewClasses, name));

  const load = (page) => desk.request("recordings", { text: byId("recordings-text").value, page });
  const draw = ({ moment }) => {
    const text = [moment.filename, moment.site, moment.clock, `${moment.length.toFixed(0)} s`].filter(Boolean).join(" · ");
    return element("li", {}, element("span", {}, text), newButton("Open", () => open(moment)));
  };
  const list = new PagedList(byId("recordings"), load, draw, () => asking.view.status || "No recording has that name.");
  return Object.assign(list, { viewer });
}
