// What a listener has done, kept as changes to the table that the page was built from.
//
// The file is the record, and the browser holds only what the file may still lack. A page cannot
// see whether a download was kept. So changes stay until a later build's table shows that they
// arrived, and from then on the file has the last word.

function noAnswers() {
  return {
    built: 0, // when the newest page that was opened had been built,
    tableDigest: null, // and from which table
    recordings: [], // digests of recordings that it asked about
    downloads: [], // oldest first: the changes that each added, and its traces
    fresh: {}, // the changes since the last download
    overruled: {}, // downloaded changes that a later table had been edited to drop
    skipped: [], // keys of questions
    undoSteps: [],
  };
}

const changesIn = (downloads) => Object.assign({}, ...downloads.map((download) => download.changes));
const allChanges = (answers) => ({ ...changesIn(answers.downloads), ...answers.fresh });
const currentRows = (answers, table) => withChanges(table, allChanges(answers));
const downloadedRows = (answers, table) => withChanges(table, changesIn(answers.downloads));
const rowsIn = (changes) => Object.values(changes).filter(Boolean);
const countOf = (changes) => Object.keys(changes).length;

// Makes the changes as one step that can be undone. `question` is the key of the one they answer.
function applyChanges(answers, table, changes, { question = null, skip = false } = {}) {
  const known = rowsByKey(currentRows(answers, table));
  const before = Object.fromEntries(Object.keys(changes).map((key) => [key, known.get(key) ?? null]));
  answers.undoSteps.push({ before, question, wasSkipped: answers.skipped.includes(question) });
  Object.assign(answers.fresh, changes);
  setSkipped(answers, question, skip);
}

// An undo is a change like any other, since what it takes back may be in a download already.
function undoLastStep(answers) {
  const step = answers.undoSteps.pop();
  if (!step) return null;
  Object.assign(answers.fresh, step.before);
  setSkipped(answers, step.question, step.wasSkipped);
  return step.question;
}

function setSkipped(answers, question, isSkipped) {
  answers.skipped = answers.skipped.filter((key) => key !== question);
  if (isSkipped) answers.skipped.push(question);
}

// What a row leaves in a table. Its moment remains even if its class or its answer is corrected.
const tracesOf = (rows) => rows.flatMap((row) => [momentOf(row), keyOf(row) + verdictOf(row)]);

// A download's traces are those that no earlier file had: a table with one of them stems from it.
function noteDownload(answers, table) {
  const changes = changesMissingFrom(downloadedRows(answers, table), answers.fresh);
  const earlier = new Set(tracesOf([...table, ...answers.downloads.flatMap((download) => rowsIn(download.changes))]));
  const traces = tracesOf(rowsIn(changes)).filter((trace) => !earlier.has(trace));
  if (countOf(changes)) answers.downloads.push({ changes, traces });
  answers.fresh = {};
}

// Lets go of the changes that have reached a new build's table.
function moveToTable(answers, table) {
  const { downloads } = answers;
  const traces = new Set(tracesOf(table));
  const lastTraced = downloads.findLastIndex((download) => download.traces.some((trace) => traces.has(trace)));
  const arrived = downloads.splice(0, lastTraced + 1);
  // A download that only removed or restored rows has no trace. It has arrived if the table agrees.
  while (downloads[0]?.traces.length === 0 && !countOf(changesMissingFrom(table, downloads[0].changes))) {
    arrived.push(downloads.shift());
  }

  const overruled = { ...answers.overruled, ...changesIn(arrived) };
  answers.fresh = changesMissingFrom(downloadedRows(answers, table), answers.fresh);
  for (const key of Object.keys(allChanges(answers))) delete overruled[key];
  answers.overruled = changesMissingFrom(table, overruled);
  answers.undoSteps = [];
}

// Adds a loaded file's rows. An answer that is in no download yet is newer than the file, and stays.
function addRows(answers, table, rows) {
  const changes = changesMissingFrom(currentRows(answers, table), Object.fromEntries(rowsByKey(rows)));
  const newer = changesMissingFrom(downloadedRows(answers, table), answers.fresh);
  for (const key of Object.keys(newer)) delete changes[key];
  if (countOf(changes)) applyChanges(answers, table, changes);
  return countOf(changes);
}
