// The bar at the top: the views, the search and the filters.

import { byId, fill, h } from "./dom.js";
import { filters, go, href, hrefWith } from "./location.js";
import { picker } from "./parts/picker.js";
import { VIEWS } from "./views/index.js";

export function startBar() {
  const search = picker({
    label: "Search",
    placeholder: "Search for a function or class",
    listsAll: true,
    onChoice: (choice, input) => {
      input.value = "";
      input.blur();
      go(choice.link);
    },
  });
  fill(byId("search"), search, h("kbd", { "aria-hidden": "true" }, "/"));
  byId("tests").addEventListener("change", ({ target }) => {
    go(hrefWith({ tests: target.checked ? "1" : "0" }));
  });
  byId("confidence").addEventListener("change", ({ target }) => {
    go(hrefWith({ confidence: target.value }));
  });
}

export function updateBar(shown) {
  const links = Object.entries(VIEWS)
    .filter(([, view]) => view.label)
    .map(([name, view]) =>
      h("a", { href: href(name), "aria-current": view === shown && "page" }, view.label),
    );
  fill(byId("views"), links);
  byId("home").href = href("map");
  byId("tests").checked = filters().tests !== "0";
  byId("confidence").value = filters().confidence;
  byId("confidence").disabled = Boolean(shown.ignoresConfidence);
}
