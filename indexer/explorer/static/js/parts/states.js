// What stands in for content: loading, nothing, or an error.

import { h } from "../dom.js";
import { current, href, hrefWith } from "../location.js";
import { prose } from "./notices.js";

export function loading(patience = "") {
  return h(
    "div.state.loading",
    { role: "status" },
    h("h2", "Loading…"),
    h("p", patience),
    h("p.work"),
  );
}

export function empty(title, ...explanation) {
  return h("div.state", h("h2", title), h("p", explanation));
}

/** `linkTo` gives the link for one of the names that the index offers instead. */
export function failure(error, retry = null, linkTo = symbolInstead) {
  const { choices = [], title = "The page failed" } = error;
  const lines = error.message.split("\n");
  // The index lists its choices in the message too, each on an indented line.
  const listed = lines.filter((line) => line.startsWith("  ")).map((line) => line.trim());
  const said = choices.length ? lines.filter((line) => !line.startsWith("  ")) : lines;
  const links = choices.map((choice, at) => {
    const text = listed[at]?.startsWith(choice) ? listed[at] : choice;
    return h("li", h("a.name", { href: linkTo(choice), "data-item": true }, text));
  });
  return h(
    "div.state.failure",
    { role: "alert" },
    h("h2", title),
    said.map((line) => h("p", prose(line))),
    links.length > 0 && h("ul.choices", links),
    retry && !links.length && h("button", { type: "button", onclick: retry }, "Try again"),
  );
}

function symbolInstead(q) {
  return current().view === "impact" ? hrefWith({ q }) : href("symbol", { q });
}
