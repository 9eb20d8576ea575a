// A way in from outside, with the definition that it runs.

import { h } from "../dom.js";
import { addressOf, breakable, nameLink, place } from "./names.js";

export const PARTIAL = " (prefix unknown)"; // How the index ends the name of such a route.
export const WAYS_IN = {
  route: "Routes",
  command: "Commands",
  script: "Scripts",
  task: "Tasks",
  signal: "Signals",
  hook: "Hooks",
  plugin: "Plugins",
  migration: "Migrations",
  export: "Exports",
};

export function wayInRow({ kind, name, symbol }, end = null) {
  const route = kind === "route" && /^(\S+) (.*)/s.exec(name);
  const [label, text] = route ? route.slice(1) : [kind, name];
  return h(
    "li.line.way",
    h(
      "div.what",
      h("span.kind", label),
      h(
        "div",
        h("code", breakable(text.replace(PARTIAL, ""), /(?<=\/)/)),
        text.endsWith(PARTIAL) && [" ", h("span.muted", PARTIAL.trim())],
      ),
    ),
    h("div.runs", nameLink(addressOf(symbol)), place(symbol.path, symbol.start_line)),
    h("div.end", end),
  );
}
