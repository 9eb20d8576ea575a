// A tree of callers or callees, which grows a level at a time.

import { fill, h } from "../dom.js";
import { href, hrefWith } from "../location.js";
import { badge, confidenceOf } from "../parts/confidence.js";
import { moreButton } from "../parts/lists.js";
import { calleeOf, callerOf, foldersAbove, nameLink, nameOf, place } from "../parts/names.js";
import { notices, prose } from "../parts/notices.js";
import { count, explanation, joined, manner, number } from "../wording.js";
import { lightUp } from "./source.js";

const MORE = 400;
const LINES_SHOWN = 3;

/** `first` is the answer for the root, which came with the symbol. */
export function callTree(context, side, address, first) {
  return level({ ...context, side, root: first }, [keyOf(address)], address, first);
}

/** The calls of one definition. `trail` has the keys of those above it, and its own. */
async function level(tree, trail, address, known = null, unresolved = false) {
  const { ask, memory, side, params } = tree;
  const key = [side, ...trail, unresolved].join("\n");
  const limit = memory.get(`${key} limit`);
  const question = { ...address, side, limit, unresolved, references: params.references };
  const answer = (!limit && known) || (await ask("calls", question));
  const groups = grouped(side, answer.calls, unresolved);
  const rows = await Promise.all(groups.map((calls) => branch(tree, trail, calls, unresolved)));
  const firstOutside = groups.findIndex(([call]) => side === "callees" && !call.callee_path);
  if (firstOutside >= 0 && !unresolved) {
    rows.splice(firstOutside, 0, h("li.divider", "Outside the workspace"));
  }
  const left = answer.total - answer.calls.length;
  const more = async () => {
    memory.set(`${key} limit`, answer.calls.length + MORE);
    element.replaceWith(await level(tree, trail, address, null, unresolved).catch(trouble));
  };
  const none = answer.complete ? `No ${side}.` : `No ${side} are seen.`;
  const isFile = answer.symbol?.kind === "module";
  const element = h(
    "div.level",
    !rows.length && h("p.none", none, isFile && side === "callers" && importsHint(address)),
    // Above the list, which can be long.
    !unresolved && (await hidden(tree, trail, address, answer.hidden)),
    h("ul", rows),
    left > 0 && moreButton(Math.min(left, MORE), left, more),
    // A notice about the whole index would repeat at every level.
    notices(
      answer.notices.filter(
        (one) => (trail.length === 1 && !unresolved) || !tree.root.notices.includes(one),
      ),
    ),
  );
  return element;
}

/** With no more said, a file that much code imports would seem unused. */
function importsHint({ path }) {
  const [, folder] = foldersAbove(path).at(-1);
  return [" An import is no call: ", h("a", { href: folder }, "the map"), " has those."];
}

/** The calls of each definition at the far end, by confidence: none may seem surer than it is. */
function grouped(side, calls, unresolved) {
  const keyOfCall = (call) => {
    if (side === "callers") return keyOf(callerOf(call));
    return `${keyOf(calleeOf(call))}:${unresolved ? call.unresolved : call.callee_line}`;
  };
  return [...Map.groupBy(calls, (call) => `${keyOfCall(call)} ${confidenceOf(call)}`).values()];
}

function keyOf({ path, name }) {
  return `${path}:${name}`;
}

async function branch(tree, trail, calls, unresolved) {
  const [call] = calls;
  const isCaller = tree.side === "callers";
  const address = isCaller ? callerOf(call) : calleeOf(call);
  const [path, lines] =
    isCaller || unresolved ? [call.path, lineLinks(calls)] : [address.path, address.line];
  const isHere = path === tree.root.symbol?.path;
  const facts = [
    badge(confidenceOf(call)),
    manner(call) && h("span", manner(call)),
    !isCaller && !unresolved && calls.length > 1 && h("span", `${number(calls.length)}×`),
    path && (isHere ? h("span.place", { title: path }, "this file:", lines) : place(path, lines)),
  ];
  const row = h(
    "div.row",
    { title: explanation(call) },
    unresolved && !isCaller ? h("span.name", nameOf(address)) : nameLink(address),
    h("div.facts", facts),
  );
  if (!path) row.classList.add("is-outside");
  if (!isCaller && trail.length === 1) {
    for (const name of ["mouseenter", "focusin"]) row.addEventListener(name, () => lightUp(calls));
    for (const name of ["mouseleave", "focusout"]) row.addEventListener(name, () => lightUp([]));
  }
  if (!address.path) return h("li", row);
  const below = [...trail, keyOf(address)];
  const load = () => level(tree, below, address);
  const label = `${isCaller ? "Callers" : "Callees"} of ${address.name}`;
  const key = [tree.side, ...below, confidenceOf(call)].join("\n");
  const [twist, children] = await expander(tree, key, load);
  twist.classList.add("twist");
  Object.assign(twist, { ariaLabel: label, title: label, tabIndex: -1 });
  row.prepend(twist);
  return h("li", row, children);
}

function lineLinks(calls) {
  const distinct = [...new Map(calls.map((call) => [call.line, call])).values()];
  const links = distinct
    .slice(0, LINES_SHOWN)
    .map((call) => h("a", { href: href("symbol", callerOf(call)), tabindex: "-1" }, call.line));
  return [
    joined(links, ", "),
    distinct.length > LINES_SHOWN && ` +${distinct.length - LINES_SHOWN}`,
  ];
}

/** A button and the box that it fills with what `load` gives. It remembers whether it is open. */
async function expander({ memory }, key, load) {
  const box = h("div.children");
  const set = async (isOpen) => {
    memory.set(key, isOpen);
    button.setAttribute("aria-expanded", isOpen);
    fill(box, isOpen && h("p.none", "Loading…"));
    const content = isOpen && (await load().catch(trouble));
    if (memory.get(key)) fill(box, content);
  };
  const button = h("button.plain", { type: "button", onclick: () => set(!memory.get(key)) });
  await set(memory.get(key, false));
  return [button, box];
}

function trouble(error) {
  return h("p.none", { role: "alert" }, prose(error.message));
}

/** How many calls are left out. Each count shows its calls. */
async function hidden(tree, trail, address, counts) {
  const link = (total, text, changes) =>
    total > 0 && h("li", h("a", { href: hrefWith(changes), "data-item": true }, text));
  const items = [
    link(counts.less_confident, count(counts.less_confident, "less sure call"), {
      confidence: "possible",
    }),
    link(counts.in_tests, `${number(counts.in_tests)} in tests`, { tests: "1" }),
    link(counts.references, count(counts.references, "use as a value", "uses as a value"), {
      references: "1",
    }),
  ];
  let box = null;
  if (counts.unresolved) {
    const key = [tree.side, ...trail, "unresolved calls"].join("\n");
    const [button, children] = await expander(tree, key, () =>
      level(tree, trail, address, null, true),
    );
    const text = count(counts.unresolved, "unresolved call");
    button.dataset.item = "";
    items.push(h("li", fill(button, tree.side === "callers" ? `${text} that may run it` : text)));
    box = children;
  }
  return items.some(Boolean) && [h("div.hidden", "Not shown: ", h("ul", items)), box];
}
