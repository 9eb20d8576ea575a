// What an answer could not see. The index words this for the command line.

import { h } from "../dom.js";
import { hrefWith } from "../location.js";

// The options that the page has too: its words for each, and the parameters that turn it on.
const OPTIONS = {
  "--min-confidence possible": ["“With guesses”", { confidence: "possible" }],
  "--references": ["“Follow uses as a value”", { references: "1" }],
  "--no-tests": ["the filter on tests", { tests: "1" }],
};
const MARKED = new RegExp(`(\`[^\`]*\`|${Object.keys(OPTIONS).join("|")})`);

export function notices(texts) {
  const items = [...new Set(texts)].map((text) => h("li", prose(text)));
  return items.length > 0 && h("ul.notices", { "aria-label": "Notices" }, items);
}

/** A message, with its commands as code and its options as links. */
export function prose(text) {
  return text.split(MARKED).map((piece, at) => {
    if (at % 2 === 0) return piece;
    if (piece.startsWith("`")) return h("code", piece.slice(1, -1));
    const [words, params] = OPTIONS[piece];
    return h("a", { href: hrefWith(params) }, words);
  });
}
