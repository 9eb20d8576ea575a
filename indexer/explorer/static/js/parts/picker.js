// A field that searches for definitions as the reader types.

import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { href } from "../location.js";
import { count } from "../wording.js";
import { addressOf, kindOf, nameOf, place } from "./names.js";
import { prose } from "./notices.js";

const PAUSE = 60;
const SHOWN = 10;
const PLACE = /^\S+(:\d+|\/\S+\.\w+(:\S+)?)$/; // As in `cart.py:24`, or `shop/cart.py:total`.

let pickers = 0;

/** `onChoice` is given the `link` and the `address` of what was chosen, and the field. */
export function picker({ label, placeholder, value = "", listsAll = false, onChoice }) {
  const id = `picker-${pickers++}`;
  const menu = h("ul.menu", { id, role: "listbox", "aria-label": label, hidden: true });
  const input = h("input", {
    type: "text",
    role: "combobox",
    "aria-label": label,
    "aria-controls": id,
    "aria-expanded": "false",
    autocomplete: "off",
    spellcheck: "false",
    placeholder,
    value,
    oninput: () => (searching = search(input.value.trim())),
    onfocus: () => input.select(),
    onblur: close,
    onkeydown,
  });
  let choices = [];
  let selected = 0;
  let controller, searching;

  async function search(words) {
    if (!words) return close();
    controller?.abort();
    const { signal } = (controller = new AbortController());
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    try {
      open(words, await ask("search", { words, limit: SHOWN }, signal));
    } catch (error) {
      if (!signal.aborted) offer([], prose(error.message));
    }
  }

  function open(words, { matches, total, notices }) {
    const found = matches.map(({ symbol, signature }) => {
      const isOverload = matches.some(({ symbol: other }) => isNamesake(symbol, other));
      return choiceOf(addressOf(symbol), [
        kindOf(symbol),
        h("span.name", nameOf(addressOf(symbol))),
        place(symbol.path, symbol.start_line),
        isOverload && h("span.detail", signature),
      ]);
    });
    if (PLACE.test(words)) found.unshift(choiceOf({ q: words }, ["Go to ", h("code", words)]));
    if (listsAll && total > SHOWN) {
      const content = h("span.all", `See all ${count(total, "match", "matches")}`);
      found.push({ link: href("search", { words }), content });
    }
    offer(found, [`No definition matches “${words}”. `, prose(notices.join(" "))]);
  }

  function offer(found, otherwise) {
    choices = found;
    const options = choices.map((choice, at) =>
      h("li", { id: `${id}-${at}`, role: "option", onclick: () => choose(at) }, choice.content),
    );
    fill(menu, options.length ? options : h("li.none", otherwise)).hidden = false;
    input.setAttribute("aria-expanded", "true");
    select(0);
  }

  function select(at) {
    if (!choices.length) return;
    selected = (at + choices.length) % choices.length;
    for (const [at, option] of [...menu.children].entries()) {
      option.setAttribute("aria-selected", at === selected);
    }
    input.setAttribute("aria-activedescendant", menu.children[selected].id);
    menu.children[selected].scrollIntoView({ block: "nearest" });
  }

  function choose(at) {
    const choice = choices[at];
    if (!choice) return;
    close();
    onChoice(choice, input);
  }

  function close() {
    controller?.abort();
    choices = [];
    menu.hidden = true;
    input.setAttribute("aria-expanded", "false");
    input.removeAttribute("aria-activedescendant");
  }

  async function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      select(selected + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Escape") {
      input.blur();
    } else if (event.key === "Enter") {
      await searching; // A fast typist means the matches of the whole text.
      choose(selected);
    }
  }

  // A press must not take the focus from the field, which would close the menu before the click.
  menu.addEventListener("mousedown", (event) => event.preventDefault());
  return h("div.picker", input, menu);
}

function choiceOf(address, content) {
  return { address, content, link: href("symbol", address) };
}

function isNamesake(one, other) {
  return one !== other && one.path === other.path && one.qualified_name === other.qualified_name;
}
