// Place boxes in rows, so that dependencies point down. This knows nothing of the page.

const GAP = 16;
const ROW_GAP = 32;
const SWEEPS = 4;

/**
 * Give each box its `x` and `y`, and return the height of them all.
 *
 * A box has a `width` and a `height`. `links` hold `user` and `used` boxes, strongest first. One
 * that `isMain` is always drawn, so its ends get different rows.
 */
export function arrange(boxes, links, width) {
  const downward = withoutCycles(links);
  const rows = intoRows(boxes, downward, width);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    for (const row of rows) {
      if (sweep)
        sortByNeighbours(
          row,
          links.filter((link) => link.isMain),
        );
      spread(row, width);
    }
  }
  let top = 0;
  for (const row of rows) {
    const height = Math.max(...row.map((box) => box.height));
    for (const box of row) Object.assign(box, { y: top + (height - box.height) / 2, row });
    top += height + ROW_GAP;
  }
  return top - ROW_GAP;
}

/** Leave out the links that close a cycle, and of two opposed ones the weaker. */
function withoutCycles(links) {
  const kept = [];
  const leads = (from, to, seen = new Set()) =>
    from === to ||
    (!seen.has(from) &&
      seen.add(from) &&
      kept.some((link) => link.user === from && leads(link.used, to, seen)));
  for (const link of links) {
    if (!link.dependency.closes_cycle && !leads(link.used, link.user)) kept.push(link);
  }
  return kept;
}

/** Fill the rows from the bottom, each with boxes that use nothing above. */
function intoRows(boxes, links, width) {
  const fillRows = (all) => {
    const waiting = new Set(all);
    const rows = [];
    while (waiting.size) {
      const row = [];
      let room = width;
      const blocks = ({ used, isMain }) => waiting.has(used) || (isMain && row.includes(used));
      const fits = (box) =>
        (box.width <= room || !row.length) &&
        !links.some((link) => link.user === box && blocks(link));
      for (let box; (box = [...waiting].find(fits)); room -= box.width + GAP) {
        row.push(box);
        waiting.delete(box);
      }
      rows.push(row);
    }
    return rows;
  };
  const isLinked = (box) => links.some((link) => link.user === box || link.used === box);
  const alone = boxes.filter((box) => !isLinked(box));
  return [...fillRows(boxes.filter(isLinked)).reverse(), ...fillRows(alone)];
}

/** Boxes that lie near their neighbours have fewer crossing lines. */
function sortByNeighbours(row, links) {
  const centre = (box) => box.x + box.width / 2;
  const wanted = (box) => {
    const others = links.flatMap(({ user, used }) =>
      user === box ? used : used === box ? user : [],
    );
    return others.reduce((sum, other) => sum + centre(other), centre(box)) / (others.length + 1);
  };
  const places = new Map(row.map((box) => [box, wanted(box)]));
  row.sort((one, other) => places.get(one) - places.get(other));
}

function spread(row, width) {
  const taken = row.reduce((sum, box) => sum + box.width, 0);
  const gap = Math.max(GAP, (width - taken) / (row.length + 1));
  let left = (width - taken - gap * (row.length - 1)) / 2;
  for (const box of row) {
    box.x = left;
    left += box.width + gap;
  }
}
