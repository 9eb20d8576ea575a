// A confidence has a shape and a word, so that it never rests on colour.

import { h } from "../dom.js";

const ORDER = ["certain", "probable", "possible", "unresolved"];

/** That of a call's candidate. A call of outside code has none. */
export function confidenceOf(call) {
  return call.confidence ?? (call.unresolved ? "unresolved" : null);
}

export function surest(calls) {
  return ORDER.find((level) => calls.some((call) => confidenceOf(call) === level)) ?? null;
}

export function badge(level) {
  return level && h("span.confidence", { class: level }, level);
}
