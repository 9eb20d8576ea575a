// The code that no way in leads to.

import { h } from "../dom.js";
import { hrefWith } from "../location.js";
import { fold, heading, list, page, symbolRow, tabs, variableRow } from "../parts/lists.js";
import { narrowing } from "../parts/narrowing.js";
import { notices } from "../parts/notices.js";
import { empty } from "../parts/states.js";
import { count } from "../wording.js";

const LEADS = {
  unused: "No way in leads to these, even by a guess.",
  uncertain: "Nothing is seen to call these, but something may use them after all.",
};
const ASSUMPTIONS = {
  application: "an application, with no public API",
  library: "a library, whose exports count as used",
};

export async function renderDead({ params, ask, memory }) {
  const category = params.category === "uncertain" ? "uncertain" : "unused";
  const answer = await ask("dead", { uncertain: category === "uncertain", confidence: null });
  const [field, lists] = narrowing(memory, (fits) => {
    const named = (one) => fits(`${one.path} ${one.qualified_name}`);
    const definitions = answer.entry_points.filter((one) => named(one.symbol));
    const constants = answer.constants.filter((one) => named(one.variable));
    const section = (title, items, toRow) =>
      items.length > 0 && fold(memory, title, items.length, list(memory, title, items, toRow));
    return [
      section("Functions and classes", definitions, definitionRow),
      section("Constants", constants, (one) => variableRow(one.variable, why(one))),
    ];
  });
  // Only the answer for the unused counts their constants.
  const totals = {
    ...answer.by_category,
    unused: category === "unused" ? answer.total + answer.total_constants : null,
  };
  const tab = (text, name) => [text, totals[name], hrefWith({ category: name }), name === category];
  const content = page(
    heading("Dead code", LEADS[category], field),
    notices([...answer.projects.map(assumption), ...answer.notices]),
    tabs([tab("Unused", "unused"), tab("Uncertain", "uncertain")]),
    answer.total + answer.total_constants
      ? lists
      : empty(`Nothing is ${category}`, "No function, class or constant falls under this heading."),
  );
  return { title: "Dead code", content };
}

function definitionRow(entry) {
  const { start_line, end_line } = entry.symbol;
  const size = h("span.muted", count(end_line - start_line + 1, "line"));
  return symbolRow(entry.symbol, size, entry.category === "unused" ? why(entry) : entry.why);
}

/** That nothing uses it goes without saying. */
function why(finding) {
  return finding.used_by.length > 0 && finding.why;
}

function assumption({ path, kind, why }) {
  return `${path || "The workspace"} is taken for ${ASSUMPTIONS[kind]}: ${why}.`;
}
