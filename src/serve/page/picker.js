// A dialog that finds a folder or a keyword as its name is typed.

import { $, element, latestOnly, shown } from "./common.js";

/** `find` gives the options, each with a `name`, for what was typed. `take` gets the one chosen. */
export function pick(title, find, take) {
  const [dialog, input, list] = [$("picker"), $("picker-input"), $("picker-list")];
  const load = latestOnly();
  let [options, at, searching] = [[], 0, null];

  function finish(option) {
    if (!option || !dialog.open) return;
    dialog.close();
    take(option);
  }

  function highlight(wanted) {
    at = Math.max(0, Math.min(wanted, options.length - 1));
    options.forEach((_, number) => (list.children[number].ariaSelected = number === at));
    input.setAttribute("aria-activedescendant", `option-${at}`);
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function show(found, otherwise = input.value ? "Nothing matches." : "Type a few letters.") {
    const row = (option, number) => {
      const parts = { id: `option-${number}`, role: "option", onclick: () => finish(option) };
      return Object.assign(element("div", "", shown(option.name)), parts);
    };
    options = found;
    list.replaceChildren(...(found.length ? found.map(row) : [element("p", "hint", otherwise)]));
    highlight(0);
  }

  input.oninput = () => {
    searching = load(() => find(input.value), show, (error) => show([], error.message));
  };
  input.onkeydown = (event) => {
    if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    // Enter takes the best match for all that was typed, even if it comes before the matches do.
    if (event.key === "Enter") searching.then(() => finish(options[at]));
    else highlight(at + (event.key === "ArrowDown" ? 1 : -1));
  };
  $("picker-title").textContent = shown(title);
  input.value = "";
  show([]);
  input.oninput();
  dialog.showModal();
}
