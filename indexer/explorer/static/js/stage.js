// Show a view, or its loading or error state.

import { ask } from "./api.js";
import { byId, fill, isField } from "./dom.js";
import { current, href, identity } from "./location.js";
import { Memory } from "./memory.js";
import { failure, loading } from "./parts/states.js";

const PATIENCE = 250; // An answer that comes sooner replaces the last view with no flicker.
const CHEAP = 3000; // One that took longer is not asked for again on the chance of a change.

const stage = byId("stage");
const memories = new Map();
let view, controller;
let shown = null; // The `memory` of what is on the stage, and the `time` that it took.

export function show(next) {
  view = next;
  draw(() => {
    shown?.memory.save(stage);
    shown = null;
    fill(stage, loading(view.patience));
  });
}

/** Draw the view anew, in place. False if that must wait. */
export function refresh({ indexChanged }) {
  if (stage.ariaBusy) return false; // Frequent saves must not keep a slow answer from ever coming.
  if (!indexChanged && !(view.readsGit && shown.time < CHEAP)) return true;
  const active = document.activeElement;
  const isTyping = stage.contains(active) && isField(active);
  // In another window, the reader is at the editor.
  if (document.hasFocus() && (isTyping || stage.querySelector(":popover-open"))) return false;
  draw(() => {});
  return true;
}

async function draw(whenSlow) {
  controller?.abort();
  const { signal } = (controller = new AbortController());
  const memory = memories.get(identity()) ?? new Memory();
  const start = performance.now();
  const timer = setTimeout(() => signal.aborted || whenSlow(), PATIENCE);
  const redraw = () => show(view);
  stage.ariaBusy = "true";
  let drawn;
  try {
    // Once the view is shown, a refresh that is under way must not fail what the reader asks of it.
    const askHere = (question, params) => ask(question, params, drawn ? undefined : signal);
    drawn = await view.render({ params: current().params, ask: askHere, memory, redraw });
  } catch (error) {
    drawn = { title: error.title, content: failure(error, redraw) };
  }
  clearTimeout(timer);
  if (signal.aborted) return;
  if (drawn.redirect) return location.replace(drawn.redirect);
  if (drawn.params) history.replaceState(null, "", href(current().view, drawn.params));
  shown?.memory.save(stage);
  shown = { memory, time: performance.now() - start };
  memories.set(identity(), memory);
  document.title = [drawn.title, "indexer"].filter(Boolean).join(" · ");
  fill(stage, drawn.content).ariaBusy = null;
  drawn.onShown?.();
  memory.restore(stage);
}
