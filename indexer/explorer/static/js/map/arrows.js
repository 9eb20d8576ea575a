// The dependencies between the map's boxes: which are drawn, and how.

import { svg } from "../dom.js";
import { strengthOf } from "./parts.js";

const FEW_ARROWS = 16; // More would hide the boxes. The others show when a box is pointed at.
const FEW_CLOSING = 6; // Those that close a cycle are weak, and would else seldom be drawn.
const SECOND_ARROW = 0.6; // How strong a box's second dependency must be, beside its first.
export const MARGIN = 22; // Room for an arrow that bends over the top row.

/** Each box's strongest dependencies, and enough others that no used box seems unused. */
export function mainLinks(links) {
  if (links.length <= FEW_ARROWS) return links;
  const chosen = [...Map.groupBy(links, (link) => link.user).values()].flatMap(
    ([first, second]) => {
      const least = Math.max(2, SECOND_ARROW * strengthOf(first.dependency));
      const isClose = second && strengthOf(second.dependency) >= least;
      return isClose ? [first, second] : [first];
    },
  );
  for (const [box, own] of Map.groupBy(links, (link) => link.used)) {
    const best = own.find((link) => !link.user.part.is_test);
    if (best && !box.part.is_test && !chosen.some((link) => link.used === box)) chosen.push(best);
  }
  const closing = links.filter((link) => closesCycle(link.dependency));
  if (closing.length <= FEW_CLOSING) chosen.push(...closing);
  return links.filter((link) => chosen.includes(link));
}

export function arrow({ user, used, dependency, isMain }) {
  const centre = (box) => box.x + box.width / 2;
  // An end leans towards the other box, so that arrows do not pile up at one point.
  const end = (box, other) =>
    centre(box) + Math.tanh((centre(other) - centre(box)) / 400) * box.width * 0.42;
  const isDown = user.y < used.y && user.row !== used.row;
  const isLevel = user.row === used.row;
  const shift = isDown ? 0 : 9; // Apart from the arrow that runs the other way.
  const [x1, x2] = [end(user, used) + shift, end(used, user) + shift];
  const y1 = MARGIN + user.y + (isDown ? user.height : 0);
  const y2 = MARGIN + used.y + (isDown || isLevel ? -2 : used.height + 2);
  const bend = isLevel ? -MARGIN : Math.sign(y2 - y1) * Math.min(70, Math.abs(y2 - y1) / 2);
  const element = svg("path.arrow", {
    d: `M${x1},${y1} C${x1},${y1 + bend} ${x2},${y2 + (isLevel ? bend : -bend)} ${x2},${y2}`,
    class: closesCycle(dependency) && "closing",
    "stroke-width": 1 + Math.min(1.5, 0.6 * Math.log10(strengthOf(dependency))),
  });
  element.classList.toggle("is-minor", !isMain);
  return element;
}

function closesCycle(dependency) {
  return dependency.closes_cycle && dependency.cycle === "on_import";
}

export function markers() {
  const attributes = {
    viewBox: "0 0 10 10",
    refX: 8,
    refY: 5,
    markerWidth: 9,
    markerHeight: 9,
    markerUnits: "userSpaceOnUse",
    orient: "auto",
  };
  const head = (name) =>
    svg("marker", { id: `head-${name}`, ...attributes }, svg("path", { d: "M0,0 L10,5 L0,10 z" }));
  // It tells an arrow that starts at a box from one that passes behind it.
  const dot = svg(
    "marker",
    { ...attributes, id: "tail", refX: 5 },
    svg("circle", { cx: 5, cy: 5, r: 3.5 }),
  );
  return svg("defs", ["plain", "out", "in", "closing"].map(head), dot);
}
