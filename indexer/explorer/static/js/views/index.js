// Each view by its name in the URL. Those with a label stand in the bar, in this order.
//
// `render` is given the URL's `params`, `ask`, the view's `memory` and `redraw`. It returns a
// `title` and the `content`, and may return `params` to put in the URL and an `onShown` to call.
// Or it returns only a link to `redirect` to.

import { renderDead } from "./dead.js";
import { renderImpact } from "./impact.js";
import { renderMap } from "./map.js";
import { renderPath } from "./path.js";
import { renderSearch } from "./search.js";
import { renderSymbol } from "./symbol.js";
import { renderWaysIn } from "./ways-in.js";

const patience = "This reads the whole graph, which can take a minute in a large workspace.";

export const VIEWS = {
  map: { label: "Map", render: renderMap },
  impact: { label: "Impact", render: renderImpact, readsGit: true, patience },
  "ways-in": { label: "Ways in", render: renderWaysIn, ignoresConfidence: true },
  dead: { label: "Dead code", render: renderDead, ignoresConfidence: true, patience },
  path: { label: "Path", render: renderPath },
  search: { render: renderSearch, ignoresConfidence: true },
  symbol: { render: renderSymbol },
};
