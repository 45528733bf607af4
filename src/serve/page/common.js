// What both views use. Users' text reaches the page only as text nodes.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Spells out control characters, and those that turn text around. */
export const shown = (name) =>
  name.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function say(message, isError = false) {
  $("message").textContent = shown(message);
  $("message").classList.toggle("error", isError);
}

export const complain = (error) => say(error.message, true);

export const OFFLINE = "docsort does not answer. Is `docsort serve` still running?";

/** Without a `body` it is a GET. */
export async function call(path, body) {
  const json = { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const options = body === undefined ? {} : { method: "POST", ...(body instanceof Blob ? { body } : json) };
  const reply = await fetch(`review/${path}`, options).catch(() => Promise.reject(new Error(OFFLINE)));
  if (reply.status === 401) throw new Error("The server has a new token. Open the address that it printed.");
  const value = await reply.json();
  if (!reply.ok) throw new Error(value.detail);
  if ($("message").textContent === OFFLINE) say("");
  return value;
}

/** Runs one load at a time. Of those that wait, as when an arrow key is held down, only the last is run. */
export function latestOnly() {
  let running = Promise.resolve();
  let latest;
  return (load, show, fail) => {
    latest = load;
    running = running.then(async () => {
      try {
        const value = latest === load && (await load());
        if (latest === load) show(value);
      } catch (error) {
        if (latest === load) fail(error);
      }
    });
    return running;
  };
}

export function showEmpty(view, heading, text, command) {
  const parts = [element("h2", "", heading), element("p", "", text)];
  if (command) parts.push(element("p", "", element("code", "", command)));
  $(`${view}-empty`).replaceChildren(...parts);
  $(`${view}-empty`).hidden = false;
  $(`${view}-panes`).hidden = true;
}

const MARKED_LENGTH = 20000;

/** A long line whose sentence goes on in the next was wrapped for another width. */
const WRAPPED = /(?<=.{60})\r?\n(?=\p{Ll})/gu;

export function showText(target, whole, words = []) {
  const text = whole.replace(WRAPPED, " ");
  const wanted = new Set(words.map((word) => word.toLowerCase()));
  const parts = [];
  let end = 0;
  for (const { 0: word, index } of text.slice(0, MARKED_LENGTH).matchAll(/[\p{L}\p{M}\p{N}]+/gu)) {
    if (!wanted.has(word.toLowerCase())) continue;
    parts.push(text.slice(end, index), element("mark", "", word));
    end = index + word.length;
  }
  target.replaceChildren(...parts, text.slice(end));
  target.scrollTop = 0;
}

/** A folder or a keyword, with its key and the words behind it. */
export function choice(key, name, score, words) {
  const parts = [element("kbd", "", key), element("bdi", "name", shown(name)), element("span", "score", score)];
  if (words.length) parts.push(element("span", "words", shown(words.join(", "))));
  return element("button", "choice", ...parts);
}
