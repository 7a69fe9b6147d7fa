// A table of verdicts: its rows, changes to them, and its text as CSV.
//
// A row has the six columns below, and the user's own columns in `others`.
// A set of changes maps a row's key to its new cells, or to null if the row is removed.

const NEEDED_COLUMNS = ["filename", "class", "seconds", "present"];
const EDGE_COLUMNS = ["onset", "offset"];

const keyOf = (row) => JSON.stringify([row.filename, row.class.toLowerCase(), row.seconds]);
const momentOf = (row) => JSON.stringify([row.filename, row.seconds]);
const verdictOf = (row) => (row ? JSON.stringify([row.present, row.onset, row.offset]) : null);
const isDecided = (row) => row?.present === "yes" || row?.present === "no";

// Of several rows with one key the last yes or no counts, as it does in training.
function rowsByKey(rows) {
  const found = new Map();
  for (const row of rows) {
    if (isDecided(row) || !isDecided(found.get(keyOf(row)))) found.set(keyOf(row), row);
  }
  return found;
}

// A changed row keeps its place and its notes. New rows go to the end.
function withChanges(rows, changes) {
  const result = [];
  for (const row of rows) {
    const change = changes[keyOf(row)];
    if (change === undefined) result.push(row);
    else if (change) result.push({ ...change, others: { ...row.others, ...change.others } });
  }
  const known = new Set(rows.map(keyOf));
  return [...result, ...Object.values(changes).filter((row) => row && !known.has(keyOf(row)))];
}

// Returns those of the changes that would make a difference to the rows.
function changesMissingFrom(rows, changes) {
  const known = rowsByKey(rows);
  const differs = ([key, change]) => {
    const row = known.get(key);
    const notes = Object.entries(change?.others ?? {});
    return verdictOf(change) !== verdictOf(row) || notes.some(([name, text]) => text !== (row.others?.[name] ?? ""));
  };
  return Object.fromEntries(Object.entries(changes).filter(differs));
}

function toCsv(rows) {
  const hasEdges = rows.some((row) => row.onset !== "" || row.offset !== "");
  const standard = hasEdges ? [...NEEDED_COLUMNS, ...EDGE_COLUMNS] : NEEDED_COLUMNS;
  const others = [...new Set(rows.flatMap((row) => Object.keys(row.others ?? {})))];
  const cellsOf = (row) => [...standard.map((name) => row[name]), ...others.map((name) => row.others?.[name] ?? "")];
  const lines = [[...standard, ...others], ...rows.map(cellsOf)];
  const text = lines.map((cells) => `${cells.map(asCell).join(",")}\n`).join("");
  return /[^\x00-\x7f]/.test(text) ? `\ufeff${text}` : text; // without this mark Excel garbles accents
}

// The apostrophe keeps a spreadsheet from running text as a formula. A number or a dash needs none.
function asCell(value) {
  const text = String(value);
  const isFormula = /^'*[=+\-@\t\r]/.test(text) && !/^[-+]*[\d.,]*$/.test(text);
  const plain = isFormula ? `'${text}` : text;
  return /[",;\t\n\r]/.test(plain) ? `"${plain.replaceAll('"', '""')}"` : plain;
}

// Reads a file that the page saved, also after a spreadsheet has saved it again.
function fromCsv(text) {
  const [header = [], ...lines] = splitCsv(text);
  const ownColumns = [...NEEDED_COLUMNS, ...EDGE_COLUMNS];
  const names = header.map((name) => (ownColumns.includes(name.toLowerCase()) ? name.toLowerCase() : name));
  const missing = NEEDED_COLUMNS.filter((name) => !names.includes(name));
  if (missing.length) throw new Error(`it has no column ${missing.join(" or ")}`);
  return lines.map((cells, index) => {
    const row = { onset: "", offset: "", others: {} };
    names.forEach((name, column) => {
      if (ownColumns.includes(name)) row[name] = cells[column] ?? "";
      else if (name) row.others[name] = cells[column] ?? "";
    });
    for (const name of ["seconds", ...EDGE_COLUMNS]) {
      if (/^\d+([.,]\d+)?$/.test(row[name])) row[name] = Number(row[name].replace(",", "."));
    }
    if (/^(yes|y|true|1)$/i.test(row.present)) row.present = "yes";
    if (/^(no|n|false|0)$/i.test(row.present)) row.present = "no";
    if (isDecided(row) && typeof row.seconds !== "number") {
      throw new Error(`'${row.seconds}' in row ${index + 2} is no time in seconds`);
    }
    return row;
  });
}

function splitCsv(text) {
  const separator = text.match(/[,;\t]/)?.[0] ?? ",";
  // A cell, in quotes or bare, and then what ends it.
  const cellPattern = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "g");
  const lines = [[]];
  for (const [, quoted, bare, end] of text.matchAll(cellPattern)) {
    const cell = (quoted?.replaceAll('""', '"') ?? bare).trim();
    lines.at(-1).push(cell.replace(/^'(?='*[=+\-@])/, ""));
    if (end !== separator) lines.push([]);
  }
  return lines.filter((cells) => cells.some(Boolean));
}
