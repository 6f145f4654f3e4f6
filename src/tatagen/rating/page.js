"use strict";
const { batch, rater, columns } = document.body.dataset;
const storageKey = `tatagen-ratings ${batch} ${rater}`;
const byId = (id) => document.getElementById(id);
const items = [...document.querySelectorAll(".item")];
const questions = [...document.querySelectorAll("fieldset")];

let state = { place: 0, answers: {} };
let isKept = true;
let isSaved = true;
let current = null;

// Another tab may have the same page open, so each change starts from what is stored.
function change(edit) {
  try {
    if (isKept) state.answers = JSON.parse(localStorage.getItem(storageKey))?.answers ?? state.answers;
  } catch { isKept = false; }
  edit();
  try {
    localStorage.setItem(storageKey, JSON.stringify(state));
  } catch { isKept = false; }
}

const answersAt = (place) => (state.answers[place] ??= {});
const isFor = (question, place) => +question.dataset.texts === items[place].querySelectorAll(".rated").length;

function askedAt(place) {
  const makesNoSense = answersAt(place).interpretable === "0";
  return questions.filter((one) => isFor(one, place) && !(makesNoSense && one.name === "attributable"));
}

const openAt = (place) => askedAt(place).filter((one) => !Object.hasOwn(answersAt(place), one.name));
const unfinished = () => [...items.keys()].filter((place) => openAt(place).length);

function draw() {
  const own = answersAt(state.place);
  const asked = askedAt(state.place);
  for (const question of questions) {
    question.hidden = !isFor(question, state.place);
    question.disabled = !asked.includes(question);
    question.classList.toggle("current", question === current);
    for (const radio of question.elements) radio.checked = !question.disabled && radio.value === own[question.name];
  }
  const left = unfinished().length;
  const progress = left ? `${items.length - left} answered.` : "All are answered. Now save them.";
  byId("place").textContent = `Item ${state.place + 1} of ${items.length}. ${progress}`;
  byId("back").disabled = state.place === 0;
  byId("warning").hidden = isKept;
  byId("warning").textContent = "This browser cannot keep your answers. Save them before you close the page.";
}

function show(place) {
  change(() => { state.place = place; });
  items.forEach((item, at) => { item.hidden = at !== place; });
  const shown = byId(items[place].dataset.table);
  for (const table of shown.parentElement.children) table.hidden = table !== shown;
  byId("stage").dir = shown.dir;
  byId("note").value = answersAt(place).note ?? "";
  current = openAt(place)[0] ?? askedAt(place)[0];
  draw();
  items[place].focus();
}

function record(name, value) {
  change(() => { answersAt(state.place)[name] = value; });
  isSaved = false;
}

function answer(question, value) {
  record(question.name, value);
  const asked = askedAt(state.place);
  // After the last question, a digit starts again from the first, to correct it.
  current = asked[asked.indexOf(question) + 1] ?? asked[0];
  draw();
}

function next() {
  const left = unfinished();
  if (left.includes(state.place)) {
    current = openAt(state.place)[0];
    draw();
    current.elements[0].focus();
  } else if (state.place + 1 < items.length) show(state.place + 1);
  else if (left.length) show(left[0]);
  else byId("save").focus();
}

// A leading apostrophe keeps a spreadsheet from taking a note for a formula.
const cell = (text) => `"${String(text).replace(/^[=+\-@\t\r']/, "'$&").replaceAll('"', '""')}"`;

function save() {
  change(() => {});
  const rows = [...items.keys()].map((place) => {
    const own = answersAt(place);
    const asked = askedAt(place).filter((one) => Object.hasOwn(own, one.name));
    const answers = questions.map((one) => (asked.includes(one) ? own[one.name] : ""));
    return [batch, cell(rater), place + 1, ...answers, cell(own.note ?? "")].join(",");
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", [columns, ...rows, ""].join("\r\n")], { type: "text/csv" }));
  link.download = `${rater}.csv`;
  link.click();
  isSaved = true;
}

// The key's place serves a keyboard whose digits are of another script, or need Shift.
const digitOf = (event) => (/^\d$/.exec(event.key) ?? /(?<=^Digit)\d$/.exec(event.code))?.[0];

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId("note")) return;
  const focused = event.target.closest("fieldset");
  const question = focused && !focused.disabled ? focused : current;
  if ([...question.elements].some((radio) => radio.value === digitOf(event))) {
    if (!event.repeat) answer(question, digitOf(event));
    items[state.place].focus();
  } else if (event.key === "Enter" && !event.target.closest("button, summary")) next();
  else if (event.key === "Backspace") show(Math.max(state.place - 1, 0));
  else return;
  event.preventDefault();
});
for (const question of questions) question.addEventListener("change", (event) => answer(question, event.target.value));
byId("note").addEventListener("input", (event) => record("note", event.target.value));
byId("answers").addEventListener("submit", (event) => { event.preventDefault(); next(); });
byId("back").addEventListener("click", () => show(state.place - 1));
byId("save").addEventListener("click", save);
addEventListener("beforeunload", (event) => { if (!isKept && !isSaved) event.preventDefault(); });

try {
  state = JSON.parse(localStorage.getItem(storageKey)) ?? state;
} catch { isKept = false; }
byId("help").open = unfinished().length === items.length;
show(state.place);
