// The keyboard. index.html lists the keys for the reader.

import { byId, isField } from "./dom.js";

const ITEMS = "[data-item], summary";

const KEYS = {
  "/": () => byId("search").querySelector("input").focus(),
  "?": () => byId("help").togglePopover(),
  t: () => byId("tests").click(),
  c: nextConfidence,
  d: () => byId("theme").click(),
  u: () => document.querySelector(".crumbs a:last-of-type")?.click(),
  j: () => step(1),
  k: () => step(-1),
  h: () => stepPane(-1),
  l: () => stepPane(1),
};
// Away from an item, the arrows scroll as usual.
const KEYS_ON_ITEM = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  ArrowRight: () => twist("false"),
  ArrowLeft: () => twist("true"),
};

export function startKeys() {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (isField(target) && !(target.matches("select") && key === "/")) return;
    const view = /^[1-9]$/.test(key) && byId("views").children[key - 1];
    const action = view
      ? () => view.click()
      : (KEYS[key] ?? (target.matches(ITEMS) && KEYS_ON_ITEM[key]));
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

function nextConfidence() {
  const select = byId("confidence");
  if (select.disabled) return;
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event("change"));
}

function itemsIn(pane) {
  return [...pane.querySelectorAll(ITEMS)].filter((item) => item.checkVisibility());
}

function paneOfFocus() {
  return document.activeElement.closest("[popover], [data-pane]") ?? byId("stage");
}

function step(by) {
  const items = itemsIn(paneOfFocus());
  const at = items.indexOf(document.activeElement);
  items[at < 0 ? 0 : at + by]?.focus();
}

function stepPane(by) {
  const panes = [...document.querySelectorAll("[data-pane]")];
  const at = panes.indexOf(paneOfFocus());
  const ahead = by > 0 ? panes.slice(at + 1) : panes.slice(0, Math.max(at, 1)).reverse();
  ahead
    .map(itemsIn)
    .find((items) => items.length)?.[0]
    .focus();
}

function twist(ifExpanded) {
  const row = document.activeElement.closest(".row");
  row?.querySelector(`.twist[aria-expanded="${ifExpanded}"]`)?.click();
}
