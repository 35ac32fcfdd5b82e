// Every finding: grouped by cause, grouped by page, or one by one.
const orderedFindings = once(() => failedRules.flatMap((rule) => rule.findings));

const findingText = (f) => [f.rule.severity, f.rule.title, f.rule.name, nameOf(f.page), addressOf(f.page), nameOf(f.url), addressOf(f.url),
  detailOf(f), f.text, placeOf(f) || ""].join(" ");

const findingFilters = [
  { key: "severity", label: "Severity", options: severities.map((name) => [name, capital(name) + "s"]), test: (name) => (f) => f.rule.severity === name },
  { key: "rule", label: "Check", options: [...new Map(failedRules.map((rule) => [rule.name, rule.title]))], test: (name) => (f) => f.rule.name === name },
  { key: "cause", label: "Cause", test: (name) => (f) => causeName(f) === name },
  { key: "on", label: "Page", test: (address) => (f) => addressOf(f.page) === address },
];

const ruleColumn = (ruleOf) => ({
  key: "rule", name: "Check", kind: "wide", value: (item) => rankOf(ruleOf(item)) + ruleOf(item).title,
  draw: (item) => make("span.labelled", severityBadge(ruleOf(item).severity), ruleOf(item).title),
});
const pageColumn = { key: "page", name: "Page to edit", kind: "main", value: ({ page }) => nameOf(page), draw: ({ page }) => urlLink(page) };
const membersColumn = { key: "count", name: "Findings", kind: "number", value: ({ members }) => members.length, draw: ({ members }) => count(members.length) };

function drawProblem(finding) {
  return [targetLink(finding) && make("div", targetLink(finding)),
    make("div.note", dotted(detailOf(finding), finding.text && `“${finding.text}”`, placeOf(finding)))];
}

// A grouping turns findings into a list's items, each with its members.
const groupings = {
  cause: {
    name: "By cause",
    group: (list) => [...Map.groupBy(list, (f) => f.rule)].flatMap(([rule, all]) => (
      (all.length === rule.findings.length ? rule.fixes() : fixesOf(all)).map((fix) => ({ ...fix, total: all.length })))),
    columns: [
      { key: "fix", name: "What to fix", kind: "main", draw: (fix) => drawFix(fix, fix.total),
        value: ({ members: [first], pages }) => (pages > 1 ? causeName(first) : addressOf(first.page)) },
      ruleColumn(({ members }) => members[0].rule), membersColumn,
    ],
  },
  page: {
    name: "By page",
    group: pagesOf,
    columns: [
      pageColumn,
      { key: "rule", name: "Checks", kind: "wide", value: ({ members }) => members[0].rule.title,
        draw: ({ members }) => note([...new Set(members.map((f) => f.rule.title))].join(" · ")) },
      ...severities.map((severity, i) => ({ key: severity, name: capital(severity) + "s", kind: "number", value: ({ counts }) => counts[i],
        draw: ({ counts }) => counts[i] > 0 && make("span.badge." + severity, count(counts[i])) })),
    ],
  },
  each: {
    name: "One by one",
    group: (list) => list,
    columns: [pageColumn, { key: "detail", name: "What is wrong", kind: "main", value: causeName, draw: drawProblem }, ruleColumn((f) => f.rule)],
  },
};

function drawFindings() {
  const by = Object.hasOwn(groupings, state.by) ? state.by : "cause", rule = [...failedRules, ...rules].find(({ name }) => name === state.rule);
  const found = filtered(searched(orderedFindings(), findingText), findingFilters);
  const tab = ([key, { name }]) => set(keyed("by " + key, link("tab", changed({ by: key, sort: "" }), name)), { "aria-current": key === by });
  return [
    make("div.intro", heading(rule?.title ?? "Findings", rule && severityBadge(rule.severity)),
      rule?.why && make("p.note", rule.why), rule?.fix && make("p", make("strong", "How to fix: "), rule.fix)),
    drawList({
      name: rule?.name ?? "findings", items: groupings[by].group(found), columns: groupings[by].columns, filters: findingFilters,
      tabs: make("span.tabs", Object.entries(groupings).map(tab)), summary: partOf(found, findings, "finding"),
      table: (items) => findingTable(items.flatMap((item) => item.members ?? item)), empty: findings.length ? undefined : "Nothing was found.",
    }),
  ];
}
