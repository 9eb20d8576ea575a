// How a part of the workspace and a dependency between two are named and linked.

import { href } from "../location.js";
import { count } from "../wording.js";

const MANY = 4;

/** Each part's path from the whole. A folder that many of them lie in goes without saying. */
export function labelsOf(parts, whole) {
  const start = whole.path ? whole.path.length + 1 : 0;
  const folderOf = ({ path }) => path.slice(0, path.lastIndexOf("/") + 1);
  const ownName = (part) => part.path.slice(folderOf(part).length);
  const [siblings, namesakes] = [folderOf, ownName].map((key) => Map.groupBy(parts, key));
  const isPlain = (part) =>
    siblings.get(folderOf(part)).length >= MANY && namesakes.get(ownName(part)).length === 1;
  const labelOf = (part) => (isPlain(part) ? ownName(part) : part.path.slice(start));
  return new Map(parts.map((part) => [part.path, labelOf(part)]));
}

export function linkTo({ kind, path }) {
  return href(kind === "file" ? "symbol" : "map", { path });
}

export function describe({ kind, files, definitions, lines }) {
  const sizes = [count(definitions, "definition"), count(lines, "line")];
  return [...(kind === "file" ? [] : [count(files, "file")]), ...sizes]
    .map((size) => size.replace(" ", "\u00a0"))
    .join(", ");
}

export function importsOf({ imports, later_imports, typing_imports }) {
  return imports + later_imports + typing_imports;
}

/** A dependency with no import is one of certain calls. */
export function strengthOf(dependency) {
  return importsOf(dependency) || 1;
}
