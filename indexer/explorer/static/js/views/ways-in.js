// The routes, commands and other ways in from outside.

import { h } from "../dom.js";
import { href, hrefWith } from "../location.js";
import { heading, list, page, tabs } from "../parts/lists.js";
import { narrowing } from "../parts/narrowing.js";
import { notices } from "../parts/notices.js";
import { empty } from "../parts/states.js";
import { PARTIAL, WAYS_IN, wayInRow } from "../parts/ways.js";

export async function renderWaysIn({ params: { path, kind }, ask, memory }) {
  const answer = await ask("overview", { path, confidence: "probable" });
  const title = path ? `Ways into ${path}` : "Ways in";
  const lead = [
    "How this code starts to run. What only tests declare is left out. ",
    path && h("a", { href: href("ways-in") }, "Show the whole workspace."),
  ];
  const byKind = Object.groupBy(answer.ways_in, (way) => way.kind);
  const kinds = Object.keys(WAYS_IN).filter((one) => byKind[one]);
  if (!kinds.length) {
    const none = empty("None was found", "No route, command, task or script is declared here.");
    return { title, content: page(heading(title, lead), none, notices(answer.notices)) };
  }
  const shown = kinds.includes(kind) ? kind : kinds[0];
  const [field, rows] = narrowing(memory, (fits) => {
    const ways = byKind[shown]
      .filter(({ name, symbol }) => fits(`${name} ${symbol.path} ${symbol.qualified_name}`))
      .sort((one, other) => sortKey(one).localeCompare(sortKey(other)));
    return ways.length > 0 && list(memory, shown, ways, (way) => wayInRow(way));
  });
  const tab = (one) => [WAYS_IN[one], byKind[one].length, hrefWith({ kind: one }), one === shown];
  const content = page(
    heading(title, lead, field),
    tabs(kinds.map(tab)),
    rows,
    notices(answer.notices),
  );
  return { title, content };
}

/** The methods of one route stand together, and routes that are known in full come first. */
function sortKey({ kind, name }) {
  return kind === "route"
    ? `${Number(name.endsWith(PARTIAL))}${name.slice(name.indexOf(" "))}`
    : name;
}
