// The findings, and what they come down to.
const severities = ["error", "warning", "notice"];
const rules = data.rules.map(([name, title, severity, why, fix]) => (
  { name, title: capital(title), severity: severities.includes(severity) ? severity : "warning", why, fix, findings: [] }));
const rankOf = (rule) => severities.indexOf(rule.severity);
const linkRules = ["broken_link", "missing_anchor", "redirect_loop", "blocked_link"];

// A finding's cause is the row of the other URL concerned. Where that is -1, what is said of it stands in.
const findings = data.findings.map(([rule, page, url, cause, line, detail, text, file]) => {
  const finding = { rule: rules[rule], page, url, cause, line, detail: phrases[detail], text: phrases[text], file: phrases[file] };
  finding.rule.findings.push(finding);
  return finding;
});
data.findings = null;
const causeOf = (finding) => (finding.cause >= 0 ? finding.cause : finding.detail);
const causeName = (finding) => (finding.cause >= 0 ? addressOf(finding.cause) : local(finding.detail));
const pageOf = (finding) => finding.page;
const findingsOn = once(() => Map.groupBy(findings, pageOf));

// What half of a site's pages have in common, they hardly have from their authors. Nor does anyone write one link twenty times.
// A URL that is not written in the pages, such as that of their sitemap, says nothing of their template.
function isTemplate(pages, { rule, cause, line }) {
  const isCommon = pages >= 3 && pages >= pageCount / 2;
  return cause < 0 ? isCommon : (line > 0 || linkRules.includes(rule.name) || rule.name === "redirect_chain") && (isCommon || pages >= 20);
}

// fixesOf divides one rule's findings into things to fix, largest first. Each finding goes with
// those that share its cause or with those that share its page, whichever are more.
function fixesOf(list) {
  const onPage = Map.groupBy(list, pageOf), fixes = [], left = [];
  for (const members of Map.groupBy(list, causeOf).values()) {
    const pages = distinct(members, pageOf), template = isTemplate(pages, members[0]), taken = [];
    for (const finding of members) (template || pages > 1 && pages >= onPage.get(finding.page).length ? taken : left).push(finding);
    if (taken.length) fixes.push({ members: taken, pages: distinct(taken, pageOf), template });
  }
  for (const members of Map.groupBy(left, pageOf).values()) fixes.push({ members, pages: 1, template: false });
  return fixes.sort((a, b) => b.members.length - a.members.length);
}

for (const rule of rules) {
  rule.pages = distinct(rule.findings, pageOf);
  rule.fixes = once(() => fixesOf(rule.findings));
}
const failedRules = rules.filter((rule) => rule.findings.length).sort((a, b) => rankOf(a) - rankOf(b) || b.findings.length - a.findings.length);

// pagesOf returns the pages that have findings, with their number of each severity, worst first.
function pagesOf(list) {
  return [...Map.groupBy(list, pageOf)].map(([page, members]) => {
    const counts = [0, 0, 0];
    for (const { rule } of members) counts[rankOf(rule)]++;
    return { page, members, counts };
  }).sort((a, b) => b.counts[0] - a.counts[0] || b.counts[1] - a.counts[1] || b.counts[2] - a.counts[2]);
}

const worstFirst = (list) => list.toSorted((a, b) => rankOf(a.rule) - rankOf(b.rule) || a.line - b.line);
