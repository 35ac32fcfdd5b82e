// The table of all URLs.
const depthsShown = 12, timeLimits = [1, 3, 10, 30, 100, 300, 1000, 3000, 10000, Infinity];

const depthBins = range(depthsShown).map((depth) => depth + (depth === depthsShown - 1 ? "+" : ""));
const depthBinOf = (row) => depthBins[Math.max(0, Math.min(data.depth[row], depthsShown - 1))];
const timeBins = timeLimits.map((limit, i) => {
  const from = duration(timeLimits[i - 1] ?? 0);
  return limit === Infinity ? from + " or more" : `${from} to ${duration(limit)}`;
});
const timeBinOf = (row) => (data.ms[row] > 0 ? timeBins[timeLimits.findIndex((limit) => data.ms[row] < limit)] : "");
const typeNameOf = (row) => typeOf(row) || "none";
const hasChanges = data.change.some(Boolean);

const filterBy = (key, label, valueOf, options) => ({ key, label, options, test: (value) => (row) => valueOf(row) === value });
const optionsOf = (valueOf) => groupBy(rows, valueOf).filter(([value]) => value).map(([value]) => [value, value]);

const urlFilters = once(() => [
  filterBy("outcome", "Outcome", (row) => outcomes[data.outcome[row]], outcomes.map((name, i) => [name, outcomeNames[i]])),
  filterBy("type", "Type", typeNameOf, optionsOf(typeNameOf)),
  filterBy("change", "Change", changeOf, optionsOf(changeOf)),
  filterBy("status", "Status", statusOf),
  filterBy("depth", "Depth", depthBinOf),
  filterBy("time", "Time", timeBinOf),
  { key: "in", label: "Folder", test: (prefix) => (row) => isBelow(row, prefix) },
]);

function selectedColumn(name) {
  const textOf = (row) => asText(valueNamed(selectedOf(row)[0] ?? {}, name));
  // Numbers sort as numbers if the whole column has nothing else.
  const isNumeric = data.selected.every(({ values }) => !isNaN(asText(valueNamed(values ?? {}, name))));
  return {
    key: "data." + name, name, kind: "wide", value: (row) => (isNumeric ? Number(textOf(row)) : textOf(row)),
    draw: (row) => [textOf(row) && make("span.clamp", textOf(row)), selectedOf(row).length > 1 && note(`and ${count(selectedOf(row).length - 1)} more`)],
  };
}

const numberColumn = (key, name, value, format) => ({ key, name, kind: "number", value, draw: (row) => format(value(row)) });
const unlessZero = (format) => (value) => value > 0 && format(value);

const urlColumns = once(() => [
  { key: "url", name: "URL", kind: "main", value: (row) => data.url[row], draw: (row) => [urlLink(row), make("div.note.clamp", errorOf(row) || data.title[row])] },
  { key: "status", name: "Status", kind: "short", value: statusOf, draw: statusBadge },
  hasChanges && { key: "change", name: "Change", kind: "short", value: changeOf, draw: changeOf },
  ...selectedNames.map(selectedColumn),
  { key: "type", name: "Type", kind: "short", value: typeOf, draw: (row) => note(typeOf(row)) },
  numberColumn("size", "Size", (row) => data.bytes[row], unlessZero(size)),
  numberColumn("time", "Time", (row) => data.ms[row], unlessZero(duration)),
  numberColumn("depth", "Depth", (row) => data.depth[row], count),
  about.hasLinks && numberColumn("links", "Links in", linksIn, count),
].filter(Boolean));

const urlText = (row) => [addressOf(row), data.url[row].includes("%") ? nameOf(row) : "", data.title[row], statusOf(row), errorOf(row), typeOf(row), changeOf(row),
  ...selectedOf(row).flatMap(Object.values).map(asText)].join(" ");

function drawURLs() {
  const items = filtered(searched(rows, urlText), urlFilters());
  return [make("div.intro", heading("All URLs")),
    drawList({ name: "urls", items, columns: urlColumns(), filters: urlFilters(), summary: partOf(items, rows, "URL"), table: urlTable })];
}
