// The screen of earlier answers, which can be heard again, changed or removed.

function answersScreen() {
  const table = () => data.queue?.table ?? byId("answers-table").value;
  const load = (page) => desk.answers({ table: table(), text: byId("answers-text").value, page });

  function draw({ row, moment }) {
    // Somebody else's answer stays, and a new one is a further hearing.
    const isMine = !desk.isServed || ["", listenerName()].includes(row.listener);
    const item = { moment, table: table(), rows: isMine ? [row] : [], edges: edgesOf(row), back: "answers" };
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
      newButton(isMine ? "Hear, change" : "Hear, answer too", () => asking.reopen(item), change),
      newButton("Remove", remove, { className: "remove" }),
    );
  }

  const list = new PagedList(byId("answers"), load, draw, () => "No answer is here.");
  return list;
}
