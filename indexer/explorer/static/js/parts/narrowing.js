// A field that narrows a list as the reader types.

import { fill, h } from "../dom.js";
import { empty } from "./states.js";

/** `draw` is given a test of an item's text. This returns the field and what it narrows. */
export function narrowing(memory, draw) {
  const placeholder = "Filter by name or path";
  const content = h("div");
  const redraw = (text) => {
    memory.set("words", text);
    const words = text.toLowerCase().split(/\s+/);
    const drawn = draw((item) => words.every((word) => item.toLowerCase().includes(word)));
    fill(content, drawn);
    if (!content.firstChild) fill(content, empty("No match", `Nothing here has “${text}”.`));
  };
  const field = h("input", {
    type: "text",
    placeholder,
    "aria-label": placeholder,
    spellcheck: "false",
    value: memory.get("words", ""),
    oninput: () => redraw(field.value),
    onkeydown: ({ key }) => ["Enter", "Escape"].includes(key) && field.blur(),
  });
  redraw(field.value);
  return [field, content];
}
