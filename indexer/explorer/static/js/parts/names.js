// Names and places of definitions, and the links to them.

import { h } from "../dom.js";
import { href } from "../location.js";

const TOP_LEVEL = "<module>";
const KINDS = {
  module: "file",
  class: "class",
  function: "fn",
  method: "fn",
  lambda: "fn",
  namespace: "ns",
};

// An address is a path, a name and a line, which tells namesakes apart. An outside name has no path.

export function addressOf(symbol) {
  return { path: symbol.path, name: symbol.qualified_name, line: symbol.start_line };
}

export function callerOf(call) {
  return { path: call.path, name: call.caller, line: call.line };
}

export function calleeOf(call) {
  return { path: call.callee_path, name: call.callee, line: call.callee_line };
}

export function nameLink(address, text = nameOf(address)) {
  const attributes = { href: href("symbol", address), title: address.path, "data-item": true };
  return h("a.name", attributes, text);
}

/** The name as plain text. A file stands for its top level. */
export function titleOf({ name, path }) {
  return name === TOP_LEVEL ? path.split("/").at(-1) : name;
}

export function ownName(symbol) {
  const title = titleOf(addressOf(symbol));
  return symbol.kind === "module" ? title : title.split(/\.|::/).at(-1);
}

/** The name with its owners muted. A long one breaks between its words. */
export function nameOf(address) {
  const title = titleOf(address);
  const parts = title === address.name ? title.split(/(?<=\.|::)/) : [title];
  const own = parts.pop();
  return [
    h(
      "span.owner",
      parts.map((part) => [breakable(part), h("wbr")]),
    ),
    breakable(own),
  ];
}

export function breakable(name, between = /(?<=[^_]_)(?=[^_])/) {
  return name.split(between).map((word, at) => [at > 0 && h("wbr"), word]);
}

/** `path:line`. Where room is short, the start of the path gives way first. */
export function place(path, lines = null) {
  const cut = path.lastIndexOf("/");
  const folder = cut > 0 && h("span.folder", h("bdi", path.slice(0, cut)));
  const file = h("span.file", path.slice(Math.max(cut, 0)));
  return h("span.place", { title: path }, folder, file, lines && h("span", ":", lines));
}

export function kindOf(symbol) {
  return h(
    "span.kind",
    { class: symbol.kind, title: symbol.kind },
    KINDS[symbol.kind] ?? symbol.kind,
  );
}

/** The way up from a view: each is a text and its link. */
export function crumbs(steps) {
  const links = steps.map(([text, link]) => h("a", { href: link }, text));
  return h("nav.crumbs", { "aria-label": "Enclosing" }, links);
}

/** The steps from the workspace down to the folder that holds a path. */
export function foldersAbove(path) {
  const names = path.split("/").slice(0, -1);
  const folders = names.map((name, at) => [name, names.slice(0, at + 1).join("/")]);
  return [["Workspace", ""], ...folders].map(([name, path]) => [name, href("map", { path })]);
}
