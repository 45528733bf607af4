// The keywords view: one document, its suggestions to tick, and saving them to the corpus.

import { $, call, choice, complain, counted, element, latestOnly, say, showEmpty, showText, shown } from "./common.js";
import { FileList } from "./list.js";
import { pick } from "./picker.js";

const TYPING_PAUSE_MS = 250;
const KEYS = "1234567890";

const describe = ({ done }) => ({ detail: done ? "keywords saved" : "to do", badge: done && "done", isGood: true });
const list = new FileList($("keywords-files"), describe, openFile);
const load = latestOnly();
let project;
/** The document in view. `file` is its id in the inbox; `isLoaded` says that `labels` are for this `text`. */
let open = { labels: [] };
let timer;

const path = (rest) => `keywords/${encodeURIComponent(project.id)}/${rest}`;
const ticked = () => open.labels.filter((label) => label.ticked);

function begin(title, source) {
  clearTimeout(timer);
  open = { labels: [], isLoaded: false, ...source };
  if (!open.file) list.unselect();
  $("document-name").textContent = shown(title);
  $("document-note").textContent = "";
  $("document-text").replaceChildren();
  $("document-text").hidden = Boolean(open.isTyped);
  $("pasted").hidden = !open.isTyped;
  draw();
}

/** What is ticked stays so when the text is edited. */
function suggest(request) {
  const asked = open;
  const show = ({ text, suggestions, saved }) => {
    if (open !== asked) return;
    const kept = new Map([...(open.text === undefined ? saved : []), ...ticked()].map((label) => [label.id, label]));
    const labels = suggestions.map((label) => ({ ...label, ticked: kept.delete(label.id) }));
    labels.push(...[...kept.values()].map(({ id, name }) => ({ id, name, ticked: true })));
    Object.assign(open, { text, labels, isLoaded: true });
    $("document-note").textContent = "";
    if (!open.isTyped) showText($("document-text"), text, suggestions.slice(0, 3).flatMap((label) => label.words));
    draw();
  };
  load(request, show, (error) => {
    if (open === asked) $("document-note").textContent = shown(error.message);
  });
}

function openFile(file) {
  begin(file.name, { file: file.id });
  suggest(() => call(path(`files/${file.id}`)));
}

function openUpload(file) {
  if (!file) return;
  begin(file.name, { name: file.name });
  suggest(() => call(path(`upload?name=${encodeURIComponent(file.name)}`), file));
}

function newText() {
  begin("New text", { isTyped: true });
  $("pasted").value = "";
}

function onTyping() {
  open.isLoaded = false;
  draw();
  clearTimeout(timer);
  timer = setTimeout(() => suggest(() => call(path("text"), $("pasted").value)), TYPING_PAUSE_MS);
}

function toggle(at) {
  const label = open.labels[at];
  if (!label) return;
  $("labels").children[at].ariaChecked = label.ticked = !label.ticked;
  drawButtons();
}

function add({ id, name }) {
  const label = open.labels.find((other) => other.id === id);
  if (label) label.ticked = true;
  else open.labels.push({ id, name, ticked: true });
  draw();
  $("labels").children[open.labels.findIndex((other) => other.id === id)].scrollIntoView({ block: "nearest" });
}

function draw() {
  const row = ({ name, score, words, ticked }, at) => {
    const button = choice(KEYS[at] ?? "+", name, score?.toFixed(2) ?? "added", words ?? []);
    return Object.assign(button, { role: "checkbox", ariaChecked: ticked, onclick: () => toggle(at) });
  };
  const isBaseless = open.isLoaded && open.text.trim();
  const none = isBaseless ? "No suggestions: the text has too few known words." : "Suggestions appear here.";
  $("labels").replaceChildren(...(open.labels.length ? open.labels.map(row) : [element("p", "hint", none)]));
  drawButtons();
}

function drawButtons() {
  const done = list.files.filter((file) => file.done).length;
  $("keywords-summary").textContent = list.files.length
    ? `${done.toLocaleString("en")} of ${counted(list.files.length, "document")} done`
    : "";
  $("add-label").disabled = !open.isLoaded;
  $("save").disabled = !(project.corpus && open.isLoaded && ticked().length);
}

/** Selects the first document from `start` on that is still to do, going round. */
function goOn(start) {
  const next = list.files.findIndex((file, at) => at >= start && !file.done);
  const at = next >= 0 ? next : list.files.findIndex((file) => !file.done);
  if (at >= 0) list.select(at);
  else newText();
}

async function save() {
  const [saved, labels] = [open, ticked().map((label) => label.id)];
  $("save").disabled = true;
  await call(path("save"), { file: saved.file, name: saved.name, text: saved.text, labels }).finally(drawButtons);
  say(`Saved ${counted(labels.length, "keyword")} to ${project.corpus}, for the next training.`);
  list.files.filter((file) => file.id === saved.file).forEach((file) => (file.done = true));
  if (open !== saved) return list.draw();
  if (saved.file) goOn(list.at);
  else newText();
}

async function listFiles() {
  list.set(await call(path("files")));
  $("keywords-files").hidden = !list.files.length;
  drawButtons();
}

/** Resumes at the first document that is not done. */
async function choose(chosen) {
  project = chosen;
  $("export").disabled = !project.corpus;
  $("save-hint").textContent = project.corpus
    ? `Keys 1 to 0 tick. Saves to ${shown(project.corpus)}.`
    : "To save keywords, start docsort serve with --corpus FILE.jsonl.";
  newText();
  const blank = open;
  await listFiles();
  if (open === blank && !$("pasted").value) goOn(0);
}

function acceptDrops(view) {
  view.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    view.classList.add("dropping");
  };
  view.ondragleave = () => view.classList.remove("dropping");
  view.ondrop = (event) => {
    view.ondragleave();
    if (event.dataTransfer.files.length) event.preventDefault();
    openUpload(event.dataTransfer.files[0]);
  };
}

let projects;

export const keywords = {
  list,
  buttons: { Enter: "save", a: "add-label", n: "paste", o: "open", e: "export" },
  digit: toggle,

  start(served) {
    projects = served.projects;
    if (!projects.length) {
      $("keywords").querySelector(".toolbar").hidden = true;
      const command = "docsort serve --model MODEL --corpus FILE.jsonl";
      return showEmpty("keywords", "No keyword model is served", "To choose keywords here, name one:", command);
    }
    $("project").append(...projects.map(({ id }) => element("option", "", shown(id))));
    $("project").onchange = () => choose(projects[$("project").selectedIndex]).catch(complain);
    $("pasted").oninput = onTyping;
    $("paste").onclick = () => {
      newText();
      $("pasted").focus();
    };
    $("open").onclick = () => $("upload").click();
    $("upload").onchange = ({ target }) => {
      openUpload(target.files[0]);
      target.value = "";
    };
    const findLabels = (typed) => call(path(`labels?typed=${encodeURIComponent(typed)}`));
    $("add-label").onclick = () => pick("Add a keyword from the vocabulary", findLabels, add);
    $("save").onclick = () => save().catch(complain);
    $("export").onclick = () =>
      Object.assign(element("a", ""), { href: `review/${path("keywords.csv")}`, download: "" }).click();
    acceptDrops($("keywords"));
  },

  show() {
    if (projects.length) (project ? listFiles() : choose(projects[0])).catch(complain);
  },
};
