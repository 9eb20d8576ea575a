// Ask every second whether the graph has changed, and say how current it is.

import { ask } from "./api.js";
import { byId, fill } from "./dom.js";
import { prose } from "./parts/notices.js";

const PAUSE = 1000;
const STATES = {
  live: ["Live", "The page follows your saves."],
  busy: ["Indexing", "The page will refresh when the index has caught up."],
  paused: ["Paused", "No daemon is watching, so a save shows when you next open a view."],
  stale: ["Stale", "The index could not be updated."],
  offline: ["Offline", "The server has stopped."],
};

let version; // Null while there is no graph.

/** `refresh` says whether it could act now. */
export async function startPulse(refresh) {
  // A commit changes the working tree's impact, and nothing in the index.
  addEventListener("focus", () => version && refresh({ indexChanged: false }));
  for (;;) {
    // A tab that opens in the background must still learn which version it has drawn.
    if (!document.hidden || version === undefined) await beat(refresh);
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
  }
}

async function beat(refresh) {
  let pulse;
  try {
    pulse = await ask("pulse");
  } catch (error) {
    say("offline", error.message);
    return;
  }
  fill(byId("workspace"), pulse.workspace);
  if (pulse.stage) say("busy");
  else if (pulse.problem) say("stale", `Answers may be stale. ${pulse.problem}`);
  else say(pulse.is_watched ? "live" : "paused");
  const work = document.querySelector(".state.loading .work");
  if (work) fill(work, pulse.stage && progress(pulse));
  const isNew = version !== undefined && pulse.version !== version;
  if (!isNew || refresh({ indexChanged: true })) version = pulse.version;
}

function progress({ stage, done, total }) {
  const share = total ? `, ${Math.floor((100 * done) / total)}%` : "";
  return `Indexing the workspace: ${stage.toLowerCase()}${share}`;
}

function say(state, alarm = "") {
  const [text, title] = STATES[state];
  // A screen reader would announce even an unchanged text.
  if (byId("pulse").textContent !== text) {
    Object.assign(fill(byId("pulse"), text), { className: state, title });
  }
  if (byId("alarm").dataset.text !== alarm) {
    byId("alarm").dataset.text = alarm;
    fill(byId("alarm"), prose(alarm)).hidden = !alarm;
  }
}
