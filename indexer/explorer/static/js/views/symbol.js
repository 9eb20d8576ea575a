// One definition: its callers on the left, its source in the middle and its callees on the right.

import { h } from "../dom.js";
import { href, hrefWith } from "../location.js";
import { addressOf, crumbs, foldersAbove, nameOf, ownName, titleOf } from "../parts/names.js";
import { notices } from "../parts/notices.js";
import { empty } from "../parts/states.js";
import { callTree } from "../symbol/calls.js";
import { relatives } from "../symbol/relatives.js";
import { source } from "../symbol/source.js";
import { count } from "../wording.js";
import { asEnd } from "./path.js";

export async function renderSymbol(context) {
  const { params, ask, memory } = context;
  const answer = await ask("symbol", { ...params, lines: memory.get("lines") });
  const { address, symbol } = answer;
  // Once a save has moved the definition, the line would be another one.
  const hasMoved = memory.get("start", symbol?.start_line) !== symbol?.start_line;
  const line = !hasMoved && answer.line !== symbol?.start_line && answer.line;
  memory.set("start", symbol?.start_line);
  const [callers, callees] = await Promise.all(
    ["callers", "callees"].map(
      (side) => answer[side] && callTree(context, side, address, answer[side]),
    ),
  );
  const listing = symbol && source(context, answer, line);
  const middle = symbol
    ? [notices(answer.notices), relatives(memory, answer), listing]
    : empty("Outside the workspace", "The index has its callers, but not its source.");
  const noun = params.references ? "use" : "call"; // What is counted: a row can stand for several.
  const content = h(
    "div.symbol",
    header(answer, params),
    side("callers", "Callers", answer.callers, callers, noun),
    h(
      "section.middle",
      {
        "aria-label": "Source",
        "data-pane": true,
        "data-main": true,
        "data-scroll": "source",
        tabindex: "-1",
      },
      middle,
    ),
    side(
      "callees",
      symbol?.kind === "module" ? "Callees of its top level" : "Callees",
      answer.callees,
      callees,
      noun,
    ),
  );
  return {
    title: titleOf(address),
    content,
    params: { ...address, line, references: params.references },
    onShown: () => content.querySelector(".marked")?.scrollIntoView({ block: "center" }),
  };
}

function side(name, title, calls, tree, noun) {
  return h(
    "section.side",
    { class: name, "aria-label": title, "data-pane": true, "data-scroll": name },
    h("h2", title, calls && h("span.tally", count(calls.total, noun))),
    tree ?? h("p.none", "Not known."),
  );
}

function header({ address, symbol, enclosing }, params) {
  const owners = enclosing.map((one) => [ownName(one), href("symbol", addressOf(one))]);
  const action = (text, link) => h("a.button", { href: link }, text);
  return h(
    "header",
    h(
      "div.title",
      symbol && crumbs([...foldersAbove(symbol.path), ...owners]),
      h("h1", h("span.name", nameOf(address)), h("span.muted", symbol?.kind ?? "outside name")),
    ),
    h(
      "div.controls",
      params.references && action("Hide uses as a value", hrefWith({ references: null })),
      symbol && copyButton(`${symbol.path}:${symbol.start_line}`),
      action("Impact", href("impact", address)),
      symbol && action("Path from", href("path", asEnd("from", address))),
      action("Path to", href("path", asEnd("to", address))),
    ),
  );
}

function copyButton(text) {
  const onclick = async ({ target }) => {
    await navigator.clipboard.writeText(text);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy place"), 1500);
  };
  return h("button", { type: "button", title: text, onclick }, "Copy place");
}
