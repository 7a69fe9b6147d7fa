// The screen of what the model has found, as a grid that takes answers too.

function browsingScreen() {
  const [label, site, day, least] = ["label", "site", "day", "least"].map((name) => byId(`browse-${name}`));

  async function load(page) {
    const chosen = { label: label.value, site: site.value, day: day.value, least: least.value ? Number(least.value) : null };
    const found = await desk.request("found", { ...chosen, page });
    setOptions(label, "All classes", asking.view.classes);
    setOptions(site, "All sites", found.sites);
    setOptions(day, "All days", found.days);
    return found;
  }

  function draw({ moment, row }) {
    const card = element("figure", { className: "card" });
    const viewer = new Viewer(card, "fixed");
    viewer.show(moment, { caption: `${moment.class}, ${moment.score.toFixed(2)} · ` }).catch((error) => card.append(error.message));
    // Somebody else's answer stays, and this is a further hearing.
    const mine = () => (row?.listener === listenerName() ? [row] : []);
    const choices = [true, false].map((present) =>
      newButton(present ? "Yes" : "No", () => answer(present), { className: present ? "yes" : "no" }),
    );
    const mark = () => choices.forEach((button, index) => (button.ariaPressed = row?.present === !index));

    async function answer(present) {
      if (mine()[0]?.present === present) return;
      const after = newRow(moment, moment.class, present);
      await asking.write("verdicts", [{ before: mine()[0] ?? null, after }]);
      row = after;
      mark();
    }

    const open = () => asking.reopen({ moment, table: "verdicts", rows: mine(), edges: edgesOf(mine()[0]), back: "browse" });
    card.querySelector(".controls").append(...choices, newButton("Open", open, { className: "open" }));
    mark();
    return card;
  }

  const whyEmpty = () => asking.view.status || "Nothing reaches that score. A lower one shows the next likeliest moments.";
  return new PagedList(byId("browse"), load, draw, whyEmpty);
}
