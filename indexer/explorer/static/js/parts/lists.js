// The frame of a page of lists, and its rows.

import { fill, h } from "../dom.js";
import { href } from "../location.js";
import { count, number } from "../wording.js";
import { addressOf, kindOf, nameLink, place } from "./names.js";

const FIRST = 50;
const MORE = 300;

export function page(...content) {
  const attributes = { "data-scroll": "page", "data-main": true, tabindex: "-1" };
  return h("div.page", attributes, h("div.sheet", content));
}

export function heading(title, lead, ...controls) {
  const text = h("div", h("h1", title), lead && h("p.lead", lead));
  return h("div.heading", text, controls.length > 0 && h("div.controls", controls));
}

export function tally(total) {
  return total !== null && h("span.tally", number(total));
}

/** A section that can be closed, and remembers whether it is. */
export function fold(memory, title, total, content, isOpen = true) {
  const ontoggle = ({ target }) => memory.set(title, target.open);
  const summary = h("summary", h("h2", title, tally(total)));
  return h("details.fold", { open: memory.get(title, isOpen), ontoggle }, summary, content);
}

/** A list that is drawn a part at a time. `total` counts those too that the server left out. */
export function list(memory, key, items, toRow, total = items.length, first = FIRST) {
  const element = h("ul.list");
  const draw = (shown) => {
    const left = items.length - shown;
    const onclick = () => {
      memory.set(`${key} shown`, shown + MORE);
      draw(shown + MORE);
      element.children[shown].querySelector("a")?.focus();
    };
    const more = left > 0 && moreButton(Math.min(left, MORE), total - shown, onclick);
    const rest = total > items.length && `And ${number(total - items.length)} more.`;
    fill(element, items.slice(0, shown).map(toRow), (more || rest) && h("li.more", more || rest));
  };
  draw(memory.get(`${key} shown`, first));
  return element;
}

export function moreButton(next, left, onclick, noun = "more") {
  const text = `Show ${count(next, noun, noun)}${left > next ? ` of ${number(left)}` : ""}`;
  return h("button.plain", { type: "button", onclick, "data-item": true }, text);
}

/** What it is, where it is, and anything else at the far end. A detail goes below. */
export function row(what, where, end = null, detail = null) {
  return h(
    "li.line",
    h("div.what", what),
    where,
    h("div.end", end),
    detail && h("div.detail", detail),
  );
}

export function symbolRow(symbol, end = null, detail = null) {
  const what = [kindOf(symbol), nameLink(addressOf(symbol))];
  return row(what, place(symbol.path, symbol.start_line), end, detail);
}

/** A variable has no view of its own, so it leads to its line. */
export function variableRow({ path, line, qualified_name }, detail = null) {
  const link = h(
    "a.name",
    { href: href("symbol", { path, line }), "data-item": true },
    qualified_name,
  );
  return row([kindOf({ kind: "var" }), link], place(path, line), null, detail);
}

/** Links that switch between the parts of a view: each is a text, a total, a link and a state. */
export function tabs(choices) {
  const links = choices.map(([text, total, link, isShown]) =>
    h("a", { href: link, "aria-current": isShown && "true" }, text, tally(total)),
  );
  return h("nav.tabs", links);
}
