// A list of files that draws only the rows in view, so its length does not matter.

import { element, shown } from "./common.js";

const ROW_HEIGHT = 54;
const SPARE_ROWS = 5;

export class FileList {
  files = [];
  at = -1;

  /** `describe` gives a file's second line and badge; `onSelect` is told when another file is selected. */
  constructor(box, describe, onSelect) {
    Object.assign(this, { box, describe, onSelect, rows: element("div", "") });
    Object.assign(box, { role: "listbox", tabIndex: 0, onscroll: () => this.draw() });
    box.append(this.rows);
    new ResizeObserver(() => this.draw()).observe(box);
  }

  get current() {
    return this.files[this.at];
  }

  /** Keeps the selected file or, if it is gone, its place. */
  set(files, wanted = this.current?.id) {
    const before = this.current;
    const found = files.findIndex((file) => file.id === wanted);
    this.files = files;
    this.rows.style.height = `${files.length * ROW_HEIGHT}px`;
    this.at = found >= 0 ? found : Math.min(this.at, files.length - 1);
    if (this.current && this.current.id !== before?.id) this.select(this.at);
    this.draw();
  }

  select(at) {
    if (!this.files.length) return;
    this.at = Math.max(0, Math.min(at, this.files.length - 1));
    const top = this.at * ROW_HEIGHT;
    this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top + ROW_HEIGHT - this.box.clientHeight));
    this.draw();
    this.onSelect(this.current);
  }

  unselect() {
    this.at = -1;
    this.draw();
  }

  get keys() {
    const by = (steps) => () => this.select(this.at + steps);
    const [down, up] = [by(1), by(-1)];
    return { ArrowDown: down, j: down, ArrowUp: up, k: up, PageDown: by(10), PageUp: by(-10), Home: by(-Infinity), End: by(Infinity) };
  }

  draw() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const count = Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    this.rows.replaceChildren(...this.files.slice(first, first + count).map((file, at) => this.row(file, first + at)));
    this.box.setAttribute("aria-activedescendant", `${this.box.id}-${this.at}`);
  }

  row(file, at) {
    const { detail, badge, isGood } = this.describe(file);
    const row = element("div", "row", element("span", "name", shown(file.name)), element("span", "detail", shown(detail)));
    if (badge) row.append(element("span", isGood ? "badge good" : "badge", badge));
    row.style.top = `${at * ROW_HEIGHT}px`;
    return Object.assign(row, {
      id: `${this.box.id}-${at}`,
      role: "option",
      ariaSelected: at === this.at,
      ariaPosInSet: at + 1,
      ariaSetSize: this.files.length,
      onclick: () => this.select(at),
    });
  }
}
