// Start the page.

import { startBar, updateBar } from "./bar.js";
import { startKeys } from "./keys.js";
import { current } from "./location.js";
import { startPulse } from "./pulse.js";
import { refresh, show } from "./stage.js";
import { startTheme } from "./theme.js";
import { VIEWS } from "./views/index.js";

function arrive() {
  const { view } = current();
  const found = Object.hasOwn(VIEWS, view) ? VIEWS[view] : VIEWS.map;
  updateBar(found);
  show(found);
}

startTheme();
startBar();
startKeys();
addEventListener("hashchange", arrive);
startPulse(refresh);
arrive();
