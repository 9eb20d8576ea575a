// Numbers and lists in sentences.

const NUMBERS = new Intl.NumberFormat("en");

export function number(value) {
  return NUMBERS.format(value);
}

export function count(value, noun, plural = `${noun}s`) {
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

/** The items with a separator between each two. */
export function joined(items, separator) {
  return items.flatMap((item, at) => (at ? [separator, item] : [item]));
}

const REASONS = {
  interface_implementation: "an override or implementation",
  collection_member: "held in a collection",
  argument_flow: "passed as an argument",
  function_reference: "held in a variable",
  heuristic_match: "matched by name only",
  framework: "run by a framework",
  bare_name: "matched by name, in an old index",
};
const CAUSES = {
  unknown_receiver: "nothing says what the receiver is",
  unknown_callee: "nothing says what the callee holds",
  missing_attribute: "the receiver has no such member",
  missing_name: "the name is not defined",
  unknown_route: "the request's URL is not known",
  bare_name: "an old index recorded only the name",
};
const SYNTAXES = { call: "", reference: "as a value", with: "with block" };

/** How a call is made, unless it is written as one. */
export function manner(call) {
  // A local's destructor runs with no `delete` written, and its name says enough.
  if (call.syntax === "delete" && call.callee.includes("::~")) return "";
  return SYNTAXES[call.syntax] ?? call.syntax;
}

/** How a call is made and how its candidate was found, where that is not plain. */
export function explanation(call) {
  const why = REASONS[call.reason] ?? CAUSES[call.unresolved];
  const via = call.via && `via ${call.via}`;
  return [manner(call), why, via].filter(Boolean).join(", ");
}
