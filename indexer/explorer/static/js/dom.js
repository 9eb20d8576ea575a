// Build elements. Invariant: a string only ever becomes text or an attribute, never markup.

const SVG = "http://www.w3.org/2000/svg";
// Control characters and direction overrides, with which code could look like other code.
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** `h("a.name", {href}, "text", child)`. Attributes are optional, and `on…` ones are listeners. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, content);
}

export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, content);
}

/** Replace an element's children. Lists are flattened, and `null`, `false` and "" left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  return append(element, children);
}

export function byId(id) {
  return document.getElementById(id);
}

export function isField(element) {
  return element.matches("input[type=text], select");
}

function build(element, classes, content) {
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(value);
    // The page's policy refuses a style attribute, and allows this.
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return append(element, content);
}

function append(element, children) {
  for (const child of children) {
    if (Array.isArray(child)) append(element, child);
    else if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child).replace(UNSAFE, spelledOut));
  }
  return element;
}

function spelledOut(character) {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
