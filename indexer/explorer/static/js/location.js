// The URL's fragment, `#/view?name=value`, which holds all that a view shows.

const DEFAULTS = { tests: "1", confidence: "probable" };

let parsed = {}; // Every link asks, and a view can have thousands.

export function current() {
  if (parsed.hash !== location.hash) {
    const [hash, view, query] = /^#?\/?([^?]*)\??(.*)/s.exec(location.hash);
    const params = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(query)) };
    parsed = { hash, view: view || "map", params };
  }
  return parsed;
}

export function filters() {
  const { tests, confidence } = current().params;
  return { tests, confidence };
}

/** A link to a view. The filters go along. */
export function href(view, params = {}) {
  const all = Object.entries({ ...params, ...filters(), ...params });
  const query = queryOf(all.filter(([name, value]) => value !== DEFAULTS[name]));
  return `#/${view}${query && "?"}${query}`;
}

/** A link to this view, with some parameters changed. */
export function hrefWith(changes) {
  const { view, params } = current();
  return href(view, { ...params, ...changes });
}

/** What tells one view from another, whatever the filters. */
export function identity() {
  return hrefWith(DEFAULTS);
}

export function go(link) {
  location.hash = link;
}

/** A query string without empty values. Paths and names stay readable in it. */
export function queryOf(entries) {
  const given = entries.filter(([, value]) => value || value === 0);
  return String(new URLSearchParams(given)).replaceAll("%2F", "/").replaceAll("%3A", ":");
}
