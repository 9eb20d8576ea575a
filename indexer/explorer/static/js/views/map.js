// The map of the workspace or of one folder: its parts, their dependencies and their cycles.

import { h } from "../dom.js";
import { href } from "../location.js";
import { diagram } from "../map/diagram.js";
import { inspector } from "../map/inspector.js";
import { describe, linkTo } from "../map/parts.js";
import { fold, heading, list, page, row, symbolRow } from "../parts/lists.js";
import { crumbs, foldersAbove, kindOf } from "../parts/names.js";
import { notices } from "../parts/notices.js";
import { empty } from "../parts/states.js";
import { WAYS_IN } from "../parts/ways.js";
import { count, joined } from "../wording.js";

const FIRST = 8;
const CYCLES = {
  on_import: "Cycle on import",
  later: "Cycle through imports in functions",
  typing: "Cycle through imports for typing",
};

export async function renderMap({ params: { path }, ask, memory }) {
  const answer = await ask("overview", { path });
  const { whole, parts, cycles, hot_spots: hotSpots } = answer;
  if (whole.kind === "file") return { redirect: linkTo(whole) };
  const title = whole.path || "Map";
  const top = [
    whole.path && crumbs(foldersAbove(whole.path)),
    heading(whole.path.split("/").at(-1) || "Map of the workspace", null, waysIn(answer)),
  ];
  if (!parts.length) {
    const none = empty(
      "No source files",
      "The index holds none here. ",
      h("code", "indexer status"),
      " says what was skipped.",
    );
    return { title, content: page(top, none, notices(answer.notices)) };
  }
  const [aside, inspect] = inspector(answer);
  const { element, fit } = diagram(answer, inspect);
  const section = (title, items, toRow) =>
    items.length > 0 &&
    fold(memory, title, items.length, list(memory, title, items, toRow, items.length, FIRST));
  const content = page(
    top,
    h("div.map", element, aside),
    cycles.length > 0 &&
      fold(
        memory,
        "Import cycles",
        cycles.length,
        cycles.map((one, at) => cycle(memory, one, at)),
      ),
    section("Most depended on", hotSpots, hotSpotRow),
    section("All parts", parts, partRow),
    notices(answer.notices),
  );
  return { title, content, onShown: fit };
}

function waysIn({ whole, ways_in_by_kind: totals }) {
  const kinds = Object.keys(WAYS_IN).filter((kind) => totals[kind]);
  return kinds.map((kind) =>
    h("a.chip", { href: href("ways-in", { path: whole.path, kind }) }, count(totals[kind], kind)),
  );
}

function cycle(memory, { parts, runs, closed_by: lines, total }, at) {
  const members = parts.map((path) => h("a", { href: href("map", { path }) }, path));
  const lineRow = ({ path, line, imported }) => {
    const link = h(
      "a.name",
      { href: href("symbol", { path, name: "<module>", line }), "data-item": true },
      `${path}:${line}`,
    );
    return row(link, h("span.muted", `imports ${imported}`));
  };
  return h(
    "div.cycle",
    h("p", h("b", `${CYCLES[runs]}: `), joined(members, ", ")),
    h(
      "p.muted",
      `Without ${total === 1 ? "this line" : `these ${count(total, "line")}`} it is gone:`,
    ),
    list(memory, `cycle ${at}`, lines, lineRow, total, 3),
  );
}

function hotSpotRow({ symbol, files, test_files }) {
  const users = files ? count(files, "file") : count(test_files, "test file");
  return symbolRow(symbol, h("span.muted", `used in ${users}`));
}

function partRow(part) {
  const link = h("a.name", { href: linkTo(part), "data-item": true }, part.path);
  const inside = part.cycles > 0 && h("span.muted", `${count(part.cycles, "cycle")} inside`);
  return row(
    [kindOf({ kind: part.kind === "file" ? "module" : "dir" }), link],
    h("span.muted", describe(part)),
    inside,
  );
}
