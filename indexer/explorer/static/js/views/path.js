// The shortest chain of calls from one symbol to another.

import { h } from "../dom.js";
import { go, href, hrefWith } from "../location.js";
import { badge, confidenceOf } from "../parts/confidence.js";
import { heading, page } from "../parts/lists.js";
import { calleeOf, callerOf, nameLink, place, titleOf } from "../parts/names.js";
import { notices } from "../parts/notices.js";
import { picker } from "../parts/picker.js";
import { empty, failure } from "../parts/states.js";
import { count, explanation } from "../wording.js";

const FIELDS = ["q", "path", "name", "line", "overload"];

/** The parameters that make an address one end of the path: `from` or `to`. */
export function asEnd(end, address) {
  return Object.fromEntries(FIELDS.map((field) => [`${end}.${field}`, address[field]]));
}

export async function renderPath({ params, ask }) {
  const [from, to] = ["from", "to"].map((end) =>
    Object.fromEntries(FIELDS.map((field) => [field, params[`${end}.${field}`]])),
  );
  const swapped = hrefWith({ ...asEnd("from", to), ...asEnd("to", from) });
  const references = h("input", {
    type: "checkbox",
    checked: Boolean(params.references),
    onchange: () => go(hrefWith({ references: references.checked && "1" })),
  });
  const ends = h(
    "div.ends",
    endPicker("from", "From", from),
    h("a.button", { href: swapped, title: "Swap", "aria-label": "Swap" }, "⇄"),
    endPicker("to", "To", to),
  );
  const isAsked = textOf(from) && textOf(to);
  const content = page(
    heading(
      "Path",
      "How one function comes to run another.",
      h("label", references, " Follow uses as a value"),
    ),
    ends,
    isAsked
      ? await ask("path", params).then(chain, failure)
      : empty(
          "Choose both ends",
          "You get the shortest chain of calls, and of several the surest.",
        ),
  );
  const onShown = () => [...ends.querySelectorAll("input")].find((one) => !one.value)?.focus();
  return { title: "Path", content, onShown };
}

function textOf(address) {
  return address.q ?? (address.name ? titleOf(address) : "");
}

function endPicker(end, label, address) {
  const onChoice = (choice, input) => {
    input.blur();
    go(hrefWith(asEnd(end, choice.address)));
  };
  return picker({ label, placeholder: `${label}…`, value: textOf(address), onChoice });
}

function chain({ found, hops, notices: said }) {
  if (!found) {
    const none = empty("No path is seen", "No chain of calls leads that way, with these filters.");
    return [none, notices(said)];
  }
  const stop = (address) =>
    h(
      "li.stop",
      nameLink(address),
      address.path ? place(address.path) : h("span.muted", "outside the workspace"),
    );
  const hop = (call) =>
    h(
      "li.hop",
      h("a", { href: href("symbol", callerOf(call)) }, `line ${call.line}`),
      badge(confidenceOf(call)),
      explanation(call),
    );
  const steps = hops.map((call) => [hop(call), stop(calleeOf(call))]);
  const stops = h("ol.chain", stop(callerOf(hops[0])), steps);
  return [h("h2.caption", count(hops.length, "call")), stops, notices(said)];
}
