// Beside the map: what one part uses, and what uses it.

import { fill, h } from "../dom.js";
import { filters, href, hrefWith } from "../location.js";
import { tally } from "../parts/lists.js";
import { place } from "../parts/names.js";
import { count, number } from "../wording.js";
import { describe, importsOf, linkTo } from "./parts.js";

const SHOWN = 12;

/** Returns the element, and a function that turns it to a part, or with null to the whole. */
export function inspector(answer) {
  const element = h("div");
  const inspect = (part) => {
    const among = (end) => answer.dependencies.filter((one) => one[end] === part.path);
    const [uses, users] = part ? [among("user"), among("used")] : [answer.uses, answer.used_by];
    const { path, cycles } = part ?? answer.whole;
    fill(
      element,
      h("h2", path || "Workspace"),
      h("p.muted", describe(part ?? answer.whole)),
      // The list below the map has only the cycles between the parts that are drawn.
      cycles > 0 && h("p.muted", count(cycles, "import cycle"), part ? " inside" : " at any depth"),
      !part && cycles > 0 && filters().tests !== "0" && testsHint(),
      !part && h("p.hint", "Point at a part to see its dependencies. Click it to go inside."),
      ends("Uses", uses, "used"),
      ends("Used by", users, "user"),
      !part && !path && sizes(answer.parts),
    );
  };
  inspect(null);
  return [
    h("aside.inspector", { "aria-label": "Dependencies", "data-pane": true }, element),
    inspect,
  ];
}

/** Tests that lie beside their code import widely, and make cycles that the product lacks. */
function testsHint() {
  const link = h("a", { href: hrefWith({ tests: "0" }), "data-item": true }, "Leave them out");
  return h("p.hint", "Tests count too. ", link, ".");
}

function sizes(parts) {
  const shown = parts.filter((part) => !part.is_test).slice(0, SHOWN);
  const row = (part) =>
    h(
      "li.sized",
      { style: { backgroundSize: `${(100 * part.lines) / (shown[0].lines || 1)}% 2px` } },
      pathLink(part.path, linkTo(part)),
      h("span.muted", number(part.lines)),
    );
  return shown.length > 1 && [h("h3", "Largest, in lines"), h("ul", shown.map(row))];
}

function ends(title, dependencies, end) {
  const ordered = dependencies.toSorted((one, other) => importsOf(other) - importsOf(one));
  const rows = ordered.map((dependency) => {
    const imports = importsOf(dependency);
    const strength = imports ? count(imports, "import") : count(dependency.calls, "call");
    const path = dependency[end];
    return h("li", pathLink(path, href("map", { path })), h("span.muted", strength));
  });
  const rest = rows.splice(SHOWN);
  return (
    rows.length > 0 && [
      h("h3", { class: end }, title, tally(dependencies.length)),
      h("ul", rows),
      rest.length > 0 &&
        h("details", h("summary.muted", `${number(rest.length)} more`), h("ul", rest)),
    ]
  );
}

function pathLink(path, link) {
  return h("a", { href: link, "data-item": true }, place(path));
}
