// The inbox view: each waiting file, its best folders, and the keys that move it.

import { $, call, choice, complain, counted, element, latestOnly, say, showEmpty, showText, shown } from "./common.js";
import { FileList } from "./list.js";
import { pick } from "./picker.js";

const LOOK_AGAIN_MS = 10000;
const FOLDERS_OFFERED = 100;

const list = new FileList($("inbox-files"), describe, preview);
const load = latestOnly();
/** Files that have left the list while their move is still on its way. */
const leaving = new Set();
/** The file that each single move took, so that undoing it can select the file again. */
const moved = [];
let tree;
let overview = { folders: [], unread: 0 };
let choices = [];
let queue = Promise.resolve();
let timer;

const percent = (share) => (share < 0.01 ? "<1%" : `${Math.floor(share * 100)}%`);
const sureFiles = () => list.files.filter((file) => file.sure);

function describe({ best, confidence, sure, note, parked_in }) {
  const detail = best ? `${best.name} · ${percent(confidence)}` : (note ?? "not read yet");
  return { detail, badge: sure ? "sure" : parked_in ? "parked" : note && "check", isGood: sure };
}

/** Changes and listings take turns, in the order of the keys. */
function inTurn(work) {
  queue = queue.then(work).catch(complain);
}

async function refresh(wanted) {
  clearTimeout(timer);
  const again = () => (document.hidden || $("inbox").hidden ? null : inTurn(() => refresh()));
  try {
    overview = await call("inbox");
  } catch (error) {
    if (!list.files.length) showEmpty("inbox", "The inbox cannot be shown", error.message);
    throw error;
  } finally {
    timer = setTimeout(again, LOOK_AGAIN_MS);
  }
  const before = list.current;
  list.set(overview.files.filter((file) => !leaving.has(file.id)), wanted);
  if (!list.current) list.select(0);
  else if (list.current.id === before?.id && JSON.stringify(before) !== JSON.stringify(list.current)) preview(list.current);
  draw();
  if (overview.unread) {
    clearTimeout(timer);
    timer = setTimeout(again);
  }
}

function draw() {
  const [waiting, sure] = [list.files.length, sureFiles().length];
  const parts = [`${counted(waiting, "file")} waiting to go into “${shown(tree.name)}”`];
  if (overview.unread) parts.push(`reading, ${overview.unread.toLocaleString("en")} left`);
  if (overview.stale) parts.push("the tree has changed since training");
  $("inbox-summary").textContent = parts.join(" · ");
  $("sure-count").textContent = sure ? `Accept ${counted(sure, "sure file")}` : "Accept all that are sure";
  $("accept-sure").disabled = !sure;
  $("undo").disabled = !overview.can_undo;
  $("inbox-empty").hidden = true;
  $("inbox-panes").hidden = false;
  if (!waiting) showEmpty("inbox", "Nothing is waiting", `Files that you put in “${shown(tree.inbox)}” appear here.`);
}

function preview(file) {
  const show = (found) => {
    choices = found.choices;
    showText($("file-text"), found.cut ? `${found.text}…` : found.text, choices[0]?.words);
    const none = element("p", "hint", "docsort has no guess for this file. Choose its folder yourself.");
    $("choices").replaceChildren(...(choices.length ? choices.map(folderChoice) : [none]));
  };
  const parked = file.parked_in && `parked in ${file.parked_in}`;
  $("file-name").textContent = shown(file.name);
  $("file-note").textContent = shown([parked, file.note].filter(Boolean).join(": "));
  $("accept").disabled = !file.best;
  $("file-text").replaceChildren();
  choices = file.best ? [{ folder: file.best, confidence: file.confidence, words: [] }] : [];
  $("choices").replaceChildren(...choices.map(folderChoice));
  load(() => call(`inbox/files/${file.id}`), show, (error) => {
    if (list.current?.id === file.id) $("file-note").textContent = error.message;
  });
}

function folderChoice({ folder, confidence, words }, at) {
  const [button, bar] = [choice(at + 1, folder.name, percent(confidence), words), element("span", "bar")];
  bar.style.setProperty("--share", `${confidence * 100}%`);
  button.querySelector(".score").after(bar);
  return Object.assign(button, { onclick: (event) => event.detail < 2 && move(list.current, folder) });
}

/** `done` words the success. Files that stayed make it an error. */
function report(tally, done) {
  const left = tally.left.slice(0, 3).join("; ") + (tally.left.length > 3 ? `; and ${tally.left.length - 3} more` : "");
  say([tally.done && done, left && `Not moved: ${left}.`].filter(Boolean).join(" "), Boolean(left));
}

/** The file leaves the list at once, and comes back if the move fails. */
function move(file, folder) {
  if (!file || !folder) return;
  leaving.add(file.id);
  list.set(list.files.filter((other) => other.id !== file.id));
  overview.can_undo = true;
  draw();
  inTurn(async () => {
    const tally = await call(`inbox/files/${file.id}/move/${folder.id}`, null).catch(complain);
    leaving.delete(file.id);
    if (tally) report(tally, `Filed ${file.name} in ${folder.name}.`);
    if (tally?.done) moved.push(file.id);
    else await refresh(file.id);
  });
}

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function findFolders(typed) {
  const words = plain(typed).split(/[\s/]+/).filter(Boolean);
  const found = overview.folders.filter((folder) => words.every((word) => plain(folder.name).includes(word)));
  const isNamedSo = (folder) => plain(folder.name).split("/").at(-1).startsWith(words.at(-1) ?? "");
  return found.sort((a, b) => isNamedSo(b) - isNamedSo(a)).slice(0, FOLDERS_OFFERED);
}

function pickFolder() {
  const file = list.current;
  if (file) pick(`Move ${file.name} to`, findFolders, (folder) => move(file, folder));
}

function acceptSure() {
  const ids = sureFiles().map((file) => file.id);
  $("accept-sure").disabled = true;
  say(`Filing ${counted(ids.length, "file")}…`);
  inTurn(async () => {
    const tally = await call("inbox/accept-sure", ids).catch(complain);
    if (tally) report(tally, `Filed ${counted(tally.done, "file")}.`);
    if (tally?.done) moved.push(undefined);
    await refresh();
  });
}

function undo() {
  inTurn(async () => {
    const tally = await call("inbox/undo", null).catch(complain);
    if (tally) report(tally, `Put back ${counted(tally.done, "file")}.`);
    await refresh(moved.pop());
  });
}

function train() {
  $("train").disabled = true;
  say("Training…");
  inTurn(async () => {
    const { documents, folders, warnings } = await call("inbox/train", null).finally(() => ($("train").disabled = false));
    const learnt = `Learnt ${counted(folders, "folder")} from ${counted(documents, "document")}.`;
    say([learnt, ...warnings].join(" "), warnings.length > 0);
    await refresh();
  });
}

export const inbox = {
  list,
  buttons: { Enter: "accept", f: "other-folder", u: "undo", A: "accept-sure", R: "train" },

  start(served) {
    tree = served.tree;
    if (!tree) {
      $("inbox").querySelector(".toolbar").hidden = true;
      return showEmpty("inbox", "No tree is served", "To review files here, name a trained tree:", "docsort serve TREE --inbox INBOX");
    }
    $("accept").onclick = (event) => event.detail < 2 && move(list.current, list.current?.best);
    $("other-folder").onclick = pickFolder;
    $("accept-sure").onclick = acceptSure;
    $("undo").onclick = undo;
    $("train").onclick = train;
  },

  show() {
    if (tree) inTurn(() => refresh());
  },

  digit(at) {
    move(list.current, choices[at]?.folder);
  },
};
