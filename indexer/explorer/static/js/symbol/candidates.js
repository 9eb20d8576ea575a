// The definitions that one call may run, offered beside it.

import { byId, h } from "../dom.js";
import { badge, confidenceOf } from "../parts/confidence.js";
import { calleeOf, nameLink, place } from "../parts/names.js";
import { count, explanation } from "../wording.js";

const GAP = 6;

export function offerCandidates(site, calls) {
  const named = calls.filter((call) => call.callee_path).length;
  const title = named ? count(named, "candidate") : "No candidate in the workspace";
  const ontoggle = ({ newState }) => newState === "closed" && box.remove();
  const box = h(
    "div.candidates",
    { popover: true, role: "dialog", "aria-label": title, ontoggle },
    h("h2", title),
    h("ul", calls.map(candidate)),
  );
  byId("stage").append(box);
  site.focus(); // The browser gives the focus back to it when the box closes.
  box.showPopover();
  const near = site.getBoundingClientRect();
  const { right } = site.closest("[data-pane]").getBoundingClientRect();
  const fitsBelow = near.bottom + GAP + box.offsetHeight < innerHeight;
  const top = fitsBelow ? near.bottom + GAP : near.top - GAP - box.offsetHeight;
  box.style.top = `${Math.max(GAP, top)}px`;
  box.style.left = `${Math.max(GAP, Math.min(near.left, right - box.offsetWidth - GAP))}px`;
  box.querySelector("a")?.focus();
}

function candidate(call) {
  const address = calleeOf(call);
  const isKnown = address.path || !call.unresolved;
  return h(
    "li.row",
    isKnown ? nameLink(address) : h("span.name", address.name),
    h(
      "div.facts",
      badge(confidenceOf(call)),
      address.path ? place(address.path, address.line) : isKnown && "outside the workspace",
    ),
    explanation(call) && h("div.facts", explanation(call)),
  );
}
