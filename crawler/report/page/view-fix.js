// The first screen: what to fix, by cause and by the page to edit.
const fixesShown = 3, examplesShown = 2, pagesShown = 8;

const placeOf = (finding) => (finding.file ? finding.file + (finding.line ? ":" + finding.line : "") : finding.line > 0 && "line " + finding.line);
const detailOf = (finding) => capital(shortened(finding.detail)).replace(/\.$/, "");

// targetLink is the other URL concerned, as it is written.
const targetLink = ({ page, url, cause }) => url >= 0 && url !== page && urlLink(cause, nameOf(url));

// membersView is the list of a fix's findings.
function membersView({ members: [first], pages }) {
  return { view: "findings", by: "each", rule: first.rule.name, ...(pages > 1 ? { cause: causeName(first) } : { on: addressOf(first.page) }) };
}

function examples(list) {
  const all = [...new Set(list)];
  return all.slice(0, examplesShown).map((row, i) => [i ? ", " : all.length > examplesShown ? ", such as " : ": ", urlLink(row)]);
}

// drawFix says where to go and what is wrong there. total is how many findings it is a part of.
function drawFix(fix, total) {
  const { members, pages, template } = fix, [first] = members;
  if (pages > 1) {
    return make("div.fix",
      make("div", first.cause >= 0 ? urlLink(first.cause) : detailOf(first)),
      make("div.note", first.cause >= 0 && first.detail && detailOf(first) + " · ", link("more", membersView(fix), "on " + plural(pages, "page")),
        template ? make("span.badge.accent", first.cause >= 0 ? "Probably one edit, in a template" : "Probably from a template") : examples(members.map(pageOf))));
  }
  if (members.length > 1) {
    const share = members.length < total ? `${count(members.length)} of the ${count(total)}` : total === 2 ? "Both" : `All ${count(total)}`;
    const causes = [...new Set(members.map(({ cause }) => cause).filter((cause) => cause >= 0))];
    return make("div.fix", make("div", urlLink(first.page)), make("div.note", link("more", membersView(fix), share), " are on this one page",
      causes.length > 0 && causes.length < members.length && `, and name ${plural(causes.length, "URL")}`, examples(causes)));
  }
  return make("div.fix", make("div", urlLink(first.page), targetLink(first) && [note(" → "), targetLink(first)]),
    make("div.note", dotted(detailOf(first), first.line > 0 && placeOf(first))));
}

function extentOf(rule) {
  const { findings: { length }, pages } = rule;
  return length > pages ? `${count(length)} on ${plural(pages, "page")}` : plural(pages, "page");
}

function drawRule(rule, i) {
  const all = { view: "findings", rule: rule.name }, fixes = rule.fixes(), more = fixes.length - fixesShown;
  return make("li.card.rule." + rule.severity,
    make("header", make("span.rank", String(i + 1)), make("h3", link("plain", all, rule.title)), severityBadge(rule.severity), make("span.extent", extentOf(rule))),
    rule.why && make("p.note", rule.why),
    make("div.fixes", fixes.slice(0, fixesShown).map((fix) => drawFix(fix, rule.findings.length)),
      more > 0 && make("div.fix", link("more", all, `${count(more)} more to fix`))),
    rule.fix && make("p", make("strong", "How to fix: "), rule.fix));
}

function drawPagesToEdit() {
  const own = (list) => list.flatMap((rule) => rule.fixes().filter((fix) => !fix.template).flatMap((fix) => fix.members));
  const pages = pagesOf(own(failedRules.filter((rule) => rule.severity !== "notice")));
  return pages.length > 0 && make("section", make("h3", "Pages to edit first", make("small", "templates aside")), make("div.card.lines",
    pages.slice(0, pagesShown).map(({ page, counts }) => make("div.line", urlLink(page), countBadges(counts))),
    make("div.line", link("more", { view: "findings", by: "page" }, "All findings, by page"))));
}

function drawNotices(notices) {
  return notices.length > 0 && make("section", make("h3", "When there is time"), make("div.card.lines",
    notices.map((rule) => make("div.line", link("more", { view: "findings", rule: rule.name }, rule.title), note(extentOf(rule))))));
}

function drawPassed() {
  const passed = rules.filter((rule) => !failedRules.some(({ name }) => name === rule.name));
  return passed.length > 0 && make("details.card.passed", make("summary", `${plural(passed.length, "check")} found nothing`),
    make("ul", passed.map((rule) => make("li", rule.title))));
}

function drawTotals() {
  const tile = (n, label, detail, colour, view) => link("tile.card." + (n ? colour : "muted"), view, make("strong", count(n)), make("span", label), make("small", detail));
  const shown = severities.filter((severity) => rules.some((rule) => rule.severity === severity));
  return make("div.tiles", shown.map((severity) => {
    const failed = failedRules.filter((rule) => rule.severity === severity), n = sum(failed, (rule) => rule.findings.length);
    const pages = distinct(failed.flatMap((rule) => rule.findings), pageOf);
    return tile(n, capital(severity) + (n === 1 ? "" : "s"), n ? "on " + plural(pages, "page") : "none found", severity, { view: "findings", severity });
  }), tile(pageCount, pageCount === 1 ? "Page" : "Pages", "of " + plural(rows.length, "URL"), "plain", { view: "urls" }));
}

function drawFixFirst() {
  const urgent = failedRules.filter((rule) => rule.severity !== "notice");
  const allClear = about.partial ? "No errors or warnings in the part that was crawled." : "No errors or warnings. There is nothing that has to be fixed.";
  return [drawTotals(), make("div.columns",
    make("section", make("div.title", heading("What to fix first"), findings.length > 0 && saveButton("findings", () => findingTable(failedRules.flatMap((rule) => rule.findings)))),
      urgent.length ? make("ol.rules", urgent.map(drawRule)) : make("p.card.clear-of-faults", allClear)),
    make("aside", drawPagesToEdit(), drawNotices(failedRules.filter((rule) => rule.severity === "notice")), drawPassed(),
      !about.isAudit && make("p.note", !about.hasLinks && onlyFirstReferrer + " ", "For anchors, outside links and many more checks, run crawl audit.")))];
}
