// The totals and the lists of findings.
const withOutcome = (outcome) => rows.filter((row) => data.outcome[row] === outcome);
const ranked = (list, values) => list.slice().sort((a, b) => values[b] - values[a]);
const above0 = (values) => rows.filter((row) => values[row] > 0);
const membersOf = (groups) => sum(groups ?? [], (group) => group.length);

function drawHeader() {
  const site = home.replace(/^[a-z]+:\/\//, "") || "Records";
  document.title = `${site}: crawl report`;
  byID("site").append(site, origins.length > 1 ? make("small", ` and ${plural(origins.length - 1, "other origin")}`) : "");
  const facts = [size(sum(rows, (row) => data.bytes[row]))];
  if (data.first) {
    const first = new Date(data.first);
    facts.unshift("Crawled " + first.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" }));
    facts.push(duration(new Date(data.last) - first));
  }
  byID("when").append(facts.join(" · "));
  if (data.partial) byID("when").after(make("p.partial", "This report is partial: the records do not show that the crawl reached the whole site. It may have stopped at a limit, or been interrupted."));
}

function drawTotals() {
  const tile = (label, n, colour, onclick) => button("tile.card." + (n ? colour : "muted"), onclick, make("strong", count(n)), make("span", label));
  const outcomeTile = (outcome) => {
    const members = withOutcome(outcome), name = outcomeNames[outcome];
    return tile(name, members.length, outcomeClasses[outcome], () => narrow(name, members));
  };
  const goTo = (id) => () => byID(id).scrollIntoView();
  byID("totals").append(
    tile("URLs", rows.length, "plain", () => narrow("", null)),
    ...[OK, REDIRECTED, BROKEN, BLOCKED].map(outcomeTile),
    tile("Duplicates", membersOf(data.sameContent), "plain", goTo("duplicates")),
    tile("Title issues", membersOf(data.sameTitle) + (data.untitled?.length ?? 0), "plain", goTo("titles")));
}

function drawBroken(row) {
  const referrer = data.referrer[row], others = data.linksIn[row] - 1;
  return folded([
    badge(row), urlOf(row), clipped("span.note.grow", reasonOf(row)),
    clipped("span.note.from", referrer < 0 ? "a seed" : `from ${nameOf(referrer)}`),
    others > 0 && make("span.badge", "+" + count(others)),
  ], () => paged(sourcesOf(row), urlLine, { empty: "No record links here." }));
}

function drawChain(chain) {
  const loops = chain.indexOf(chain.at(-1)) < chain.length - 1;
  return make("div.line.chain",
    chain.map((row, i) => make("span.hop", i > 0 && make("span.note", "→"), badge(row), urlOf(row))),
    make("span.number.note.grow", loops ? "a loop" : plural(chain.length - 1, "hop")));
}

const drawGroup = (name) => (group) => folded(
  [clipped("span.grow", name(group)), make("span.number", plural(group.length, "URL"))], () => paged(group, urlLine));

function drawRanking(id, order, values, format) {
  byID(id).append(paged(order.slice(0, 100), (row) => line(
    make("span.grow.hop", urlOf(row)), meter(values[row] / values[order[0]], "accent"), make("span.number", format(values[row])))));
}

function drawFindings() {
  if (!data.hasLinks) byID("broken-note").append(" " + onlyFirstReferrer);
  const failed = [BROKEN, BLOCKED].flatMap((outcome) => ranked(withOutcome(outcome), data.linksIn));
  byID("broken-list").append(paged(failed, drawBroken, { empty: data.partial ? "None of the URLs in this partial crawl is broken." : "Nothing is broken." }));
  byID("chains").append(paged(data.chains, drawChain, { empty: "Nothing redirects." }));
  byID("same-content").append(paged(data.sameContent, drawGroup((group) => group.slice(0, 4).map(nameOf).join(" = ")), { empty: "No two URLs are alike." }));
  byID("same-title").append(paged(data.sameTitle, drawGroup(([row]) => data.title[row]), { empty: "No two pages share a title." }));
  byID("untitled").append(paged(data.untitled, urlLine, { empty: "Every page has a title." }));
}

byID("theme").onclick = () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
byID("details").onclick = ({ target, currentTarget }) => {
  if (target === currentTarget) currentTarget.close(); // the backdrop
};

const slowestFirst = ranked(above0(data.ms), data.ms);
drawHeader();
drawTotals();
drawCharts(slowestFirst);
drawFindings();
startTable();
drawTree();
drawRanking("slowest", slowestFirst, data.ms, duration);
drawRanking("largest", ranked(above0(data.bytes), data.bytes), data.bytes, size);
