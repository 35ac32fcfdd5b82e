// The overview's charts. Each bar narrows the table to its rows.
const barsShown = 7, depthsShown = 12;

function bar(name, { label, members }, ...children) {
  const title = `${label}: ${plural(members.length, "URL")}`;
  return Object.assign(button(name, () => narrow(label, members), ...children), { title, disabled: !members.length });
}

// rankedBars draws groups that are in order of size, and merges the smallest.
function rankedBars(groups) {
  if (groups.length > barsShown) {
    const rest = groups.splice(barsShown - 1);
    groups.push({ label: `${count(rest.length)} others`, members: rest.flatMap((group) => group.members), colour: "muted" });
  }
  const most = Math.max(...groups.map((group) => group.members.length));
  return make("div.bars", groups.map((group) => bar("bar", group,
    make("span.clip", group.label), meter(group.members.length / most, group.colour), make("span.number", count(group.members.length)))));
}

function histogram(groups) {
  if (!groups.length) return make("p.empty", "No response was timed.");
  const most = Math.max(...groups.map((group) => group.members.length));
  return make("div.histogram", groups.map((group) => {
    const column = meter(group.members.length / most, "accent");
    column.prepend(make("span.number", count(group.members.length)));
    return bar("column", group, column, make("span.tick", group.tick));
  }));
}

// binned sorts rows into bins, and leaves out the empty ones at either end.
function binned(list, bins, binOf) {
  const groups = bins.map((bin) => ({ ...bin, members: [] }));
  for (const row of list) groups[binOf(row)].members.push(row);
  const used = (group) => group.members.length;
  return groups.slice(groups.findIndex(used), groups.findLastIndex(used) + 1);
}

function depthChart() {
  const bins = Array.from({ length: depthsShown }, (_, depth) => depth + (depth === depthsShown - 1 ? "+" : ""))
    .map((tick) => ({ tick, label: "Depth " + tick }));
  return histogram(binned(rows, bins, (row) => Math.max(0, Math.min(data.depth[row], depthsShown - 1))));
}

function timeChart(timed) {
  const limits = [1, 3, 10, 30, 100, 300, 1000, 3000, 10000, Infinity];
  const bins = limits.map((limit, i) => ({
    tick: limit === Infinity ? "more" : "<" + duration(limit),
    label: limit === Infinity ? duration(limits[i - 1]) + " or more" : `${duration(limits[i - 1] ?? 0)} to ${duration(limit)}`,
  }));
  return histogram(binned(timed, bins, (row) => limits.findIndex((limit) => data.ms[row] < limit)));
}

function drawCharts(slowestFirst) {
  byID("by-status").append(rankedBars(groupBy(rows, statusOf).map(([status, members]) => (
    { label: `${status} ${data.statusText[status] ?? ""}`.trim(), members, colour: outcomeClasses[data.outcome[members[0]]] }))));
  byID("by-type").append(rankedBars(groupBy(rows, typeOf).map(([type, members]) => ({ label: type || "none", members, colour: "accent" }))));
  byID("by-depth").append(depthChart());
  byID("by-time").append(timeChart(slowestFirst));
  if (slowestFirst.length) {
    const within = (share) => duration(data.ms[slowestFirst[Math.floor(slowestFirst.length * (1 - share))]]);
    byID("percentiles").append(`median ${within(0.5)}, 95% within ${within(0.95)}`);
  }
}
