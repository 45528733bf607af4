// Starts the page, switches between its views, and hands them the keys.

import { $, call, complain, say } from "./common.js";
import { inbox } from "./inbox.js";
import { keywords } from "./keywords.js";

const views = { inbox, keywords };
let current;

function show(name) {
  current = views[name];
  say("");
  for (const other of Object.keys(views)) {
    $(other).hidden = other !== name;
    $(`${other}-tab`).ariaCurrent = other === name ? "page" : null;
  }
  current.show();
}

/** What a key does, unless the element in focus has a use for it. */
function actionOf({ key, shiftKey, repeat, target }) {
  if (key === "Escape") return () => target.blur();
  if (target.matches("textarea, select")) return;
  // Caps Lock must not turn `a` into "accept all".
  const name = key.length > 1 ? key : shiftKey ? key.toUpperCase() : key.toLowerCase();
  if (name in current.list.keys) return target.matches(".text") ? undefined : current.list.keys[name];
  // A key that is held down must not go on moving files.
  if (repeat) return name === "Enter" ? () => {} : undefined;
  if (name === "Enter" && target.matches("a, button:not([role=checkbox])")) return;
  if (name === "i" || name === "w") return () => (location.hash = name === "i" ? "inbox" : "keywords");
  if (/^\d$/.test(name)) return () => current.digit((Number(name) + 9) % 10);
  if (name in current.buttons) return () => $(current.buttons[name]).click();
}

function onKey(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || $("picker").open) return;
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}

async function start() {
  const served = await call("");
  Object.values(views).forEach((view) => view.start(served));
  const follow = () => {
    const asked = location.hash.slice(1);
    show(Object.hasOwn(views, asked) ? asked : served.tree ? "inbox" : "keywords");
  };
  addEventListener("hashchange", follow);
  addEventListener("focus", () => current.show());
  addEventListener("keydown", onKey);
  // After a click, Enter is the view's key again, and not one more click.
  addEventListener("click", ({ detail, target }) => detail && target.closest("a, button")?.blur());
  follow();
}

start().catch(complain);
