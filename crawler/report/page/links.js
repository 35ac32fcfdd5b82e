// Who links to what. A link to a redirect also counts for each URL that it leads through.

// linksOf unpacks the rows that a page lists: varints, each a difference from the last.
function linksOf(row) {
  const packed = atob(data.links[row] ?? ""), links = [];
  for (let i = 0, link = 0, step = 0, shift = 0; i < packed.length; i++) {
    const byte = packed.charCodeAt(i);
    step |= (byte & 0x7f) << shift;
    shift += 7;
    if (byte < 0x80) {
      links.push((link += step));
      step = shift = 0;
    }
  }
  return links;
}

const longestChain = 12;

// eachLink visits each pair of a page and a row that it leads to, once.
function eachLink(visit) {
  const unlisted = Map.groupBy(rows.filter((row) => data.referrer[row] >= 0), (row) => data.referrer[row]);
  const lastFrom = new Int32Array(rows.length).fill(-1);
  for (let from = 0; from < data.url.length; from++) {
    for (let to of unlisted.get(from) ?? linksOf(from)) {
      for (let hops = 0; hasRecord(to) && lastFrom[to] !== from && hops < longestChain; to = data.location[to], hops++) {
        lastFrom[to] = from;
        if (to !== from) visit(from, to);
      }
    }
  }
}

// The pages that lead to a row are sources[starts[row]] up to sources[starts[row + 1]].
const backLinks = once(() => {
  const starts = new Int32Array(rows.length + 1);
  eachLink((_, to) => starts[to + 1]++);
  for (const row of rows) starts[row + 1] += starts[row];
  const sources = new Int32Array(starts.at(-1)), next = starts.slice();
  eachLink((from, to) => (sources[next[to]++] = from));
  return { starts, sources };
});

const linksIn = (row) => (hasRecord(row) ? backLinks().starts[row + 1] - backLinks().starts[row] : 0);
const sourcesOf = (row) => (hasRecord(row) ? [...backLinks().sources.subarray(backLinks().starts[row], backLinks().starts[row + 1])] : []);
const onlyFirstReferrer = "These records name only each URL’s first referrer. Crawl --with links to see every page that links to it.";
