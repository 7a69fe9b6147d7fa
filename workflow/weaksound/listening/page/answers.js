// The screen of earlier answers, which can be heard again, changed or removed.

function answersScreen() {
  const table = () => data.queue?.table ?? byId("answers-table").value;
  const load = (page) => desk.answers({ table: table(), text: byId("answers-text").value, page });

  function draw({ row, moment }) {
    const item = { moment, table: table(), rows: [row], edges: edgesOf(row), back: "answers" };
    const who = row.listener && ` (${row.listener})`;
    const text = `${row.class} in ${row.filename} at ${row.seconds.toFixed(1)} s: ${answerIn(row)}${who}`;
    const remove = async () => {
      await asking.write(item.table, [{ before: row, after: null }]);
      await Promise.all([list.show(), asking.next()]);
    };
    const change = { className: "change", disabled: !moment, title: moment ? "" : "Its recording is not here" };
    return element(
      "li",
      {},
      element("span", {}, text),
      newButton("Hear, change", () => asking.reopen(item), change),
      newButton("Remove", remove, { className: "remove" }),
    );
  }

  const list = new PagedList(byId("answers"), load, draw, () => "No answer is here.");
  return list;
}
