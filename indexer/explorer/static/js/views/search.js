// Every match of a search.

import { heading, list, page, symbolRow } from "../parts/lists.js";
import { notices } from "../parts/notices.js";
import { empty } from "../parts/states.js";
import { count } from "../wording.js";

export async function renderSearch({ params: { words = "" }, ask, memory }) {
  const { matches, total, notices: said } = await ask("search", { words, limit: 1000 });
  const toRow = ({ symbol, summary, signature }) => symbolRow(symbol, null, summary ?? signature);
  const content = page(
    heading(`Search for “${words}”`, `${count(total, "definition")}, best first.`),
    notices(said),
    total
      ? list(memory, "matches", matches, toRow, total)
      : empty("No match", "Search looks at names, signatures and docstrings."),
  );
  return { title: words, content };
}
