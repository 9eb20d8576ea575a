// What the working tree's changes, or a change to one symbol, can affect.

import { h } from "../dom.js";
import { go, href } from "../location.js";
import { badge } from "../parts/confidence.js";
import { fold, heading, list, page, row, symbolRow, variableRow } from "../parts/lists.js";
import { callerOf, nameLink, place, titleOf } from "../parts/names.js";
import { notices } from "../parts/notices.js";
import { empty, failure } from "../parts/states.js";
import { wayInRow } from "../parts/ways.js";
import { count, joined } from "../wording.js";

const FIRST = 8;
const NOTICES_IN_SIGHT = 2; // More would push the answer off the screen.
// Each list of the answer: its title, its row, and whether it starts open.
const SECTIONS = {
  changed: ["Changed definitions", (symbol) => symbolRow(symbol), true],
  changed_variables: ["Changed variables", (variable) => variableRow(variable), true],
  removed: ["Removed", textRow, true],
  broken_calls: ["Broken calls", brokenRow, true],
  direct_callers: ["Direct callers", dependentRow, true],
  triggers: ["Ways in", (one) => wayInRow(one, badge(one.confidence)), true],
  indirect_callers: ["Indirect callers", dependentRow, false],
  affected_files: ["Affected files", textRow, false],
  affected_tests: ["Tests to run", textRow, false],
};

export async function renderImpact({ params, ask, memory, redraw }) {
  const { revision = "HEAD" } = params;
  const isOfSymbol = Boolean(params.q || params.path || params.name);
  const title = isOfSymbol
    ? `Impact of ${params.q ?? (params.name ? titleOf(params) : params.path)}`
    : "Impact";
  const top = isOfSymbol
    ? heading(title, "What a change to it can affect.")
    : heading(
        title,
        `What your changes since ${revision} can affect.`,
        revisionForm(revision, redraw),
      );
  let answer;
  try {
    answer = await ask(isOfSymbol ? "impact" : "diff", params);
  } catch (error) {
    return { title, content: page(top, failure(error)) }; // The revision can still be mended.
  }
  const sections = Object.entries(SECTIONS).map(([name, [title, toRow, isOpen]]) => {
    const total = answer.totals[name];
    const rows = () => list(memory, name, answer[name], toRow, total, FIRST);
    return total > 0 && fold(memory, title, total, rows(), isOpen);
  });
  const widened = answer.widened.map(({ why }) => `More tests are selected: ${why}`);
  const isEmpty = !sections.some(Boolean) && !widened.length;
  const reachesNothing = !answer.totals.direct_callers; // Then the notices say why.
  const said = [...new Set([...widened, ...answer.notices])];
  const content = page(
    top,
    isEmpty ? unchanged(revision) : summary(answer),
    said.length > NOTICES_IN_SIGHT
      ? fold(memory, "Limits of this answer", said.length, notices(said), reachesNothing)
      : notices(said),
    sections,
  );
  return { title, content };
}

function summary({ totals, lower_bound: isLowerBound }) {
  const figures = [
    [totals.triggers, "way in", "ways in"],
    [totals.direct_callers + totals.indirect_callers, "caller"],
    [totals.affected_files, "file"],
    [totals.affected_tests, "test"],
  ];
  const reach = figures.filter(([total]) => total).map((figure) => h("b", count(...figure)));
  if (!reach.length) return h("p", "It is not seen to reach anything else.");
  return h("p", isLowerBound ? "It reaches at least " : "It reaches ", joined(reach, ", "), ".");
}

function unchanged(revision) {
  const advice = ["Save a file, or compare with a branch, such as ", h("code", "main...")];
  return empty("No changes", `No indexed definition differs from ${revision}. `, advice);
}

function revisionForm(value, redraw) {
  const field = h("input", { type: "text", value, spellcheck: "false", "aria-label": "Revision" });
  const onsubmit = (event) => {
    event.preventDefault();
    field.blur();
    const revision = field.value.trim() || "HEAD";
    if (revision === value) redraw();
    else go(href("impact", { revision }));
  };
  return h("form.controls", { onsubmit }, field, h("button", "Compare"));
}

function dependentRow({ qualified_name: name, path, line, through, confidence }) {
  return row(
    nameLink({ path, name, line }),
    place(path, line),
    badge(confidence),
    `through ${through}`,
  );
}

function brokenRow(call) {
  return row(nameLink(callerOf(call)), place(call.path, call.line), null, `calls ${call.callee}`);
}

function textRow(text) {
  return h("li.line.text", h("code", text));
}
