// What stands beside a definition: its overloads, its hierarchy and its members.

import { h } from "../dom.js";
import { href } from "../location.js";
import { fold, list } from "../parts/lists.js";
import { addressOf, kindOf, nameLink, ownName, place } from "../parts/names.js";
import { notices } from "../parts/notices.js";

const OPEN_UP_TO = 4; // Longer lists start closed, so that the source stays in sight.
const INDENT = 16;
const TITLES = {
  class: { ancestors: "Bases", descendants: "Subclasses" },
  method: { ancestors: "Overrides", descendants: "Overridden by" },
};

export function relatives(memory, { symbol, namesakes, hierarchy, members, callers }) {
  const isNew = (notice) => !callers.notices.includes(notice); // The source must stay in sight.
  const section = (title, items, total, toRow, said = []) => {
    // An empty section starts closed, and must say what it could not see.
    const kept = total > 0 ? said.filter(isNew) : said;
    const content = [list(memory, title, items, toRow, total), notices(kept)];
    const isOpen = total > 0 && total <= OPEN_UP_TO;
    return (total > 0 || kept.length > 0) && fold(memory, title, total, content, isOpen);
  };
  const sections = [
    namesakes.length > 1 &&
      section("Definitions of this name", namesakes, namesakes.length, (one) =>
        namesakeRow(one, symbol),
      ),
    hierarchy &&
      Object.entries(TITLES[symbol.kind]).map(([name, title]) => {
        const said = name === "descendants" ? hierarchy.notices : [];
        return section(title, hierarchy[name], hierarchy.totals[name], relativeRow, said);
      }),
    members &&
      section(
        "Members",
        members.matches,
        members.total,
        (one) => memberRow(one, symbol),
        members.notices,
      ),
  ];
  return sections.flat().some(Boolean) && h("div.relatives", sections);
}

function namesakeRow({ symbol, signature, address }, shown) {
  const isShown = symbol.chunk_id === shown.chunk_id;
  const attributes = {
    href: href("symbol", address),
    "aria-current": isShown && "true",
    "data-item": true,
  };
  const link = h("a.name", attributes, signature ?? symbol.qualified_name);
  return h("li.relative", link, h("span.place", `line ${symbol.start_line}`));
}

function relativeRow({ name, symbol, depth, mixed_in }) {
  return h(
    "li.relative",
    { style: { paddingLeft: `${(depth - 1) * INDENT}px` } },
    symbol ? nameLink(addressOf(symbol)) : h("span.name", name),
    mixed_in && h("span.muted", `mixed in by ${mixed_in}`),
    symbol ? place(symbol.path) : h("span.place", "outside the workspace"),
  );
}

function memberRow({ symbol, summary }, owner) {
  const isOwn = owner.kind !== "class" || symbol.qualified_name.startsWith(owner.qualified_name);
  const link = nameLink(addressOf(symbol), isOwn ? ownName(symbol) : undefined);
  return h("li.relative", kindOf(symbol), link, h("span.summary", summary));
}
