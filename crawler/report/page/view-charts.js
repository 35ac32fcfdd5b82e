// The site in figures. Each bar leads to its URLs.
const barsShown = 8, extremesShown = 5;

const urlsWith = (key, value) => ({ view: "urls", [key]: value });

function rankedBars(key, valueOf, colourOf) {
  const groups = groupBy(rows, valueOf), rest = groups.splice(barsShown);
  return [groups.map(([value, members]) => link("bar", urlsWith(key, value),
    make("span", value), meter(members.length / groups[0][1].length, colourOf(members[0])), make("span.figure", count(members.length)))),
  rest.length > 0 && link("more", { view: "urls", sort: key }, `${count(rest.length)} more`)];
}

// histogram leaves out the empty bins at either end.
function histogram(key, bins, binOf, tickOf) {
  const groups = Map.groupBy(rows, binOf), sizes = bins.map((bin) => groups.get(bin)?.length ?? 0), most = Math.max(...sizes);
  if (!most) return make("p.note", "The records do not say.");
  return make("div.histogram", range(sizes.findLastIndex(Boolean) + 1).slice(sizes.findIndex(Boolean)).map((i) => {
    const column = meter(sizes[i] / most, "accent");
    column.prepend(make("span.figure", count(sizes[i])));
    return set(link("column", urlsWith(key, bins[i]), column, make("span.note", tickOf(i))), { "aria-label": `${capital(key)} ${bins[i]}: ${plural(sizes[i], "URL")}` });
  }));
}

const largestFirst = (values) => rows.filter((row) => values[row] > 0).sort((a, b) => values[b] - values[a]);

function extremes(key, order, values, format) {
  return [order.slice(0, extremesShown).map((row) => make("div.bar", urlLink(row), meter(values[row] / values[order[0]], "accent"), make("span.figure", format(values[row])))),
    link("more", { view: "urls", sort: "-" + key }, "All URLs by " + key)];
}

function drawCharts() {
  const slowest = largestFirst(data.ms), within = (share) => duration(data.ms[slowest[Math.floor(slowest.length * (1 - share))]]);
  const chart = (key, title, remark, contents) => set(make("section.card", make("h3", title, remark && make("small", remark)), contents), { id: "by-" + key });
  return [make("div.intro", heading("The site in figures")), make("div.charts",
    chart("status", "Status", "", rankedBars("status", statusOf, (row) => outcomes[data.outcome[row]])),
    chart("type", "Content type", "", rankedBars("type", typeNameOf, () => "accent")),
    chart("depth", "Depth", "links from a seed", histogram("depth", depthBins, depthBinOf, (i) => depthBins[i])),
    chart("time", "Response time", slowest.length > 0 && `median ${within(0.5)}, 95% within ${within(0.95)}`,
      histogram("time", timeBins, timeBinOf, (i) => (timeLimits[i] === Infinity ? "more" : "<" + duration(timeLimits[i])))),
    chart("slowness", "Slowest", "", extremes("time", slowest, data.ms, duration)),
    chart("size", "Largest", "", extremes("size", largestFirst(data.bytes), data.bytes, size)))];
}
