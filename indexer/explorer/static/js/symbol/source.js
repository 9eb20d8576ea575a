// A definition's highlighted source, in which each call is a link to its candidates.

import { h } from "../dom.js";
import { href } from "../location.js";
import { surest } from "../parts/confidence.js";
import { moreButton } from "../parts/lists.js";
import { calleeOf } from "../parts/names.js";
import { failure } from "../parts/states.js";
import { count } from "../wording.js";
import { offerCandidates } from "./candidates.js";

const MORE = 2000;

/** `marked` is the number of a line to draw the eye to. */
export function source(context, answer, marked) {
  const { lines, sites, total } = answer.source;
  const left = total - lines.length;
  const more = async () => {
    context.memory.set("lines", lines.length + MORE);
    const longer = context.ask("symbol", { ...answer.address, lines: lines.length + MORE });
    element.replaceWith(await longer.then((all) => source(context, all, marked), failure));
  };
  const rows = lines.map(({ number, tokens }) =>
    h(
      "div.code-line",
      { class: number === marked && "marked", "data-line": number },
      h(
        "span",
        { style: hanging(tokens) },
        tokens.map(([style, text, site]) =>
          style === "defined" && number !== lines[0].number
            ? h(
                "a.defined",
                { href: href("symbol", { path: answer.symbol.path, line: number }) },
                text,
              )
            : token(style, text, sites[site]),
        ),
        !tokens.length && "\n", // Or copying would drop the empty line.
      ),
    ),
  );
  const element = h(
    "div.source",
    h("div.code", rows),
    left > 0 && moreButton(Math.min(left, MORE), left, more, "more lines"),
    sites.length > 0 && legend(),
  );
  return element;
}

/** Draw the eye to these calls, and to no others. */
export function lightUp(calls) {
  const places = new Set(calls.map(placeOf));
  for (const link of document.querySelectorAll(".code .site")) {
    link.classList.toggle("lit", places.has(link.dataset.place));
  }
}

/** A line that wraps goes on further in than it starts. */
function hanging(tokens) {
  const margin = /^\s*/.exec(tokens[0]?.[1] ?? "")[0];
  const indent = `${Math.min(margin.length + 4, 32)}ch`;
  return { paddingLeft: indent, textIndent: `-${indent}` };
}

function placeOf(call) {
  return `${call.line}:${call.col}`;
}

function token(style, text, calls) {
  if (!calls) return style ? h("span", { class: style }, text) : text;
  const [first] = calls;
  const level = surest(calls) ?? "outside";
  const isPlain = calls.length === 1 && (level === "certain" || level === "outside");
  const named = calls.filter((call) => call.callee_path).length;
  const title = named > 1 ? count(named, "candidate") : first.callee;
  const attributes = {
    class: level,
    title: `${title} (${level})`,
    "data-place": placeOf(first),
    "data-item": true,
  };
  if (isPlain) return h("a.site", { ...attributes, href: href("symbol", calleeOf(first)) }, text);
  const onclick = (event) => {
    event.preventDefault();
    offerCandidates(event.currentTarget, calls);
  };
  const link = first.callee_path ? href("symbol", calleeOf(first)) : location.hash;
  return h("a.site", { ...attributes, href: link, "aria-haspopup": "dialog", onclick }, text);
}

function legend() {
  const levels = ["certain", "probable", "possible", "unresolved", "outside"];
  return h(
    "p.legend",
    "Calls are links:",
    levels.map((one) => h("span.site", { class: one }, one)),
  );
}
