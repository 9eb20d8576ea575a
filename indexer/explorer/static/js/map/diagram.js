// The parts of a folder as boxes, sized by their lines, with arrows for their dependencies.

import { fill, h, svg } from "../dom.js";
import { count, number } from "../wording.js";
import { MARGIN, arrow, mainLinks, markers } from "./arrows.js";
import { arrange } from "./layout.js";
import { describe, labelsOf, linkTo } from "./parts.js";

const MAX_BOXES = 24;
const SMALLEST = { width: 76, height: 36 };
const LARGEST = { width: 220, height: 72 };
const AROUND_LABEL = 32; // The padding and the mark of a cycle.

/** `inspect` is given the part that the reader points at, or null. */
export function diagram({ whole, parts, dependencies }, inspect) {
  const drawn = parts.slice(0, MAX_BOXES);
  const labels = labelsOf(parts, whole);
  const boxes = new Map(
    drawn.map((part) => [part.path, boxOf(part, labels.get(part.path), drawn)]),
  );
  const links = dependencies
    .filter(({ user, used }) => boxes.has(user) && boxes.has(used))
    .map((dependency) => ({
      dependency,
      user: boxes.get(dependency.user),
      used: boxes.get(dependency.used),
    }));
  const main = mainLinks(links);
  for (const link of main) link.isMain = true;
  const canvas = h("div.canvas");

  const point = (box) => {
    canvas.classList.toggle("is-pointed", Boolean(box));
    const own = links.filter((link) => link.user === box || link.used === box);
    for (const { element, user, used } of links) {
      element.classList.toggle("is-out", user === box);
      element.classList.toggle("is-in", used === box);
    }
    for (const other of boxes.values()) {
      const isNear =
        other === box || own.some((link) => link.user === other || link.used === other);
      other.element.classList.toggle("is-near", isNear);
    }
    inspect(box?.part ?? null);
  };
  for (const box of boxes.values()) {
    const isInCycle = dependencies.some(
      (one) => one.user === box.part.path && one.cycle === "on_import",
    );
    box.element = boxElement(box, isInCycle, point);
  }
  const draw = (width) => {
    const height = arrange([...boxes.values()], links, width);
    canvas.style.height = `${height + 2 * MARGIN}px`;
    for (const { element, x, y, width, height } of boxes.values()) {
      const place = { left: x, top: y + MARGIN, width, height };
      for (const [name, value] of Object.entries(place)) element.style[name] = `${value}px`;
    }
    for (const link of links) link.element = arrow(link);
    const inOrder = [...boxes.values()].sort((one, other) => one.y - other.y || one.x - other.x);
    const arrows = svg(
      "svg",
      { "aria-hidden": "true" },
      markers(),
      links.map((link) => link.element),
    );
    fill(
      canvas,
      arrows,
      inOrder.map((box) => box.element),
    );
  };
  let drawnWidth;
  const fit = () =>
    canvas.clientWidth &&
    canvas.clientWidth !== drawnWidth &&
    draw((drawnWidth = canvas.clientWidth));
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(canvas);
  const caption = [
    drawn.length < parts.length && `The main ${drawn.length} of ${number(parts.length)} parts. `,
    main.length < links.length &&
      `The main ${main.length} of ${count(links.length, "dependency", "dependencies")}. `,
  ];
  return {
    element: h("figure.diagram", { "data-pane": true }, canvas, legend(links, caption)),
    fit,
  };
}

function boxOf(part, label, drawn) {
  // Tests can be many times the size of what they test, which would then all look small.
  const product = drawn.filter((one) => !one.is_test);
  const sizes = (product.length ? product : drawn).map((one) => one.lines);
  // Many parts of one size must not all get the largest box.
  const largest = Math.max(1, ...sizes, sizes.reduce((sum, size) => sum + size) / 3);
  const share = Math.min(1, Math.sqrt(part.lines / largest));
  const size = (name) => SMALLEST[name] + share * (LARGEST[name] - SMALLEST[name]);
  const needed = Math.min(LARGEST.width, widthOf(label) + AROUND_LABEL);
  return { part, label, width: Math.max(size("width"), needed), height: size("height") };
}

/** In the font of `.box b`. Fonts differ too much to count characters. */
function widthOf(label) {
  const context = new OffscreenCanvas(0, 0).getContext("2d");
  context.font = `bold 12.5px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(context.measureText(label).width);
}

function boxElement(box, isInCycle, point) {
  const { part, label } = box;
  const attributes = {
    href: linkTo(part),
    class: part.kind,
    title: `${part.path}: ${describe(part)}`,
    "data-item": true,
    onmouseenter: () => point(box),
    onmouseleave: () => point(null),
    onfocus: () => point(box),
    onblur: () => point(null),
  };
  const mark =
    isInCycle && h("span.cycle-mark", { role: "img", "aria-label": "in an import cycle" }, "↻");
  const element = h(
    "a.box",
    attributes,
    h("b", h("span", label), mark),
    h("small", count(part.lines, "line")),
  );
  element.classList.toggle("test", part.is_test);
  return element;
}

function legend(links, caption) {
  const hasCycle = links.some((link) => link.dependency.cycle === "on_import");
  return h(
    "figcaption",
    links.length > 0 && h("span", h("i.sample"), "uses"),
    hasCycle && h("span", h("i.sample.closing"), "closes a cycle"),
    hasCycle && h("span", h("span.cycle-mark", "↻"), " in a cycle"),
    h("span.note", caption),
  );
}
