// What the reader did in a view: kept for Back, and for a refresh after a save.

export class Memory {
  #values = new Map();
  #scrolls = new Map();
  #focus = null;

  /** What is open, or how much of a list is shown. */
  get(key, otherwise) {
    return this.#values.get(key) ?? otherwise;
  }

  set(key, value) {
    this.#values.set(key, value);
  }

  save(stage) {
    const panes = stage.querySelectorAll("[data-scroll]");
    if (!panes.length) return; // A loading or error state.
    for (const pane of panes) {
      this.#scrolls.set(pane.dataset.scroll, { top: pane.scrollTop, left: pane.scrollLeft });
    }
    const active = document.activeElement;
    this.#focus = active.matches("#stage a") ? keyOf(active) : null;
  }

  restore(stage) {
    for (const pane of stage.querySelectorAll("[data-scroll]")) {
      if (this.#scrolls.has(pane.dataset.scroll)) {
        pane.scrollTo(this.#scrolls.get(pane.dataset.scroll));
      }
    }
    if (document.activeElement.closest("#bar :is(input, select), #stage input")) return;
    const links = this.#focus ? [...stage.querySelectorAll("a")] : [];
    const target = links.find((link) => keyOf(link) === this.#focus);
    // With the focus in it, the view scrolls by the browser's own keys.
    (target ?? stage.querySelector("[data-main]") ?? stage).focus({ preventScroll: true });
  }
}

/** Not the link's address, whose line moves with a save. */
function keyOf(link) {
  return `${link.closest("[data-scroll]")?.dataset.scroll} ${link.title} ${link.textContent}`;
}
