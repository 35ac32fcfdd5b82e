// The panel about one URL.
const panel = byID("panel");

function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return known.length > 0 && make("dl", known.map(([name, value]) => [make("dt", name), make("dd", value)]));
}

function panelList(id, title, items, draw, table) {
  return items.length > 0 && set(make("section", make("div.title", make("h3", title, make("small", count(items.length))), saveButton(id, () => table(items))),
    paged(items, draw)), { id });
}

const drawOwnFinding = (finding) => make("div.entry", make("div.labelled", severityBadge(finding.rule.severity),
  link("plain", { view: "findings", rule: finding.rule.name }, finding.rule.title)), drawProblem(finding));
const drawLinkFinding = (finding) => make("div.line", make("div", drawProblem(finding)), severityBadge(finding.rule.severity));
const drawMention = (finding) => make("div.line",
  make("div", urlLink(finding.page), make("div.note", dotted(finding.rule.title, finding.text && `“${finding.text}”`, placeOf(finding)))), severityBadge(finding.rule.severity));
const drawURLLine = (row) => make("div.line", make("div", urlLink(row), make("div.note.clamp", data.title[row])), statusBadge(row));

const metadataNames = { description: "Description", h1: "Main heading", canonical: "Canonical", robots: "Robots", lang: "Language", author: "Author", published: "Published" };

async function drawMetadata(section, row) {
  const metadata = await metadataOf(row);
  const prefixed = (prefix, values) => Object.entries(values ?? {}).map(([name, value]) => [prefix + name, value]);
  const types = (metadata.json_ld ?? []).flatMap((thing) => thing?.["@graph"] ?? thing).flatMap((thing) => thing?.["@type"] ?? []);
  section.append(facts([
    ...Object.entries(metadataNames).map(([key, name]) => [name, asText(metadata[key])]), ["Indexing", metadata.noindex && "Kept out of search results"],
    ...prefixed("hreflang ", metadata.hreflang), ...prefixed("og:", metadata.open_graph), ["Structured data", [...new Set(types.map(asText))].join(", ")],
  ].map(([name, value]) => [name, value && local(value)])) || make("p.note", "The page declares none."));
}

function metadataSection(row) {
  const section = set(make("section", make("h3", "Metadata")), { id: "metadata" });
  drawMetadata(section, row);
  return section;
}

function drawAddress(row) {
  const url = addressOf(row), name = readable(url);
  return /^https?:\/\//.test(url) ? set(make("a", name), { href: url, target: "_blank", rel: "noreferrer" }) : name;
}

function drawPanel(row) {
  const own = worstFirst(findingsOn().get(row) ?? []), isLink = (finding) => finding.url >= 0 && finding.url !== row && linkRules.includes(finding.rule.name);
  const redirects = rows.filter((from) => data.location[from] === row), sources = sourcesOf(row);
  panel.replaceChildren(make("div",
    make("header", hasRecord(row) ? statusBadge(row) : make("span"), button("control.close", () => panel.close(), "Close")),
    set(heading(drawAddress(row)), { id: "panel-title" }),
    hasRecord(row) && facts([
      ["Title", data.title[row]], ["Error", errorOf(row)], ["Redirects to", data.location[row] >= 0 && urlLink(data.location[row])],
      ["File", own.find(({ file }) => file)?.file], ["Change", changeOf(row)],
      ["Response", dotted(typeOf(row), data.bytes[row] > 0 && size(data.bytes[row]), data.ms[row] > 0 && duration(data.ms[row]))],
      ["Depth", count(data.depth[row])],
    ]),
    panelList("broken-links", "Broken links on this page", own.filter(isLink), drawLinkFinding, findingTable),
    panelList("page-findings", "Findings", own.filter((finding) => !isLink(finding)), drawOwnFinding, findingTable),
    data.metadata[row] > 0 && metadataSection(row),
    panelList("mentions", "Findings that name this URL", findings.filter(({ page, cause }) => cause === row && page !== row), drawMention, findingTable),
    panelList("extracted", "Extracted data", selectedOf(row), (values) => make("div.entry", facts(Object.entries(values).map(([name, value]) => [name, asText(value)]))), () => urlTable([row])),
    panelList("redirects", "Redirected from", redirects, drawURLLine, urlTable),
    panelList("referrers", redirects.length ? "Pages that lead here" : "Linked from", sources, drawURLLine, urlTable),
    hasRecord(row) && make("p.note", about.hasLinks ? !sources.length && "No crawled page links here." : onlyFirstReferrer)));
}

// showPanel opens, changes or closes the panel, as the address says.
function showPanel() {
  const row = state.url ? rowAt(state.url) : -1;
  if (row < 0) return panel.close();
  drawPanel(row);
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
  byID("panel-title").focus({ preventScroll: true });
}

panel.onclick = ({ target }) => target === panel && panel.close(); // the backdrop
panel.onclose = () => !panel.open && state.url && go(addressFor({ ...state, url: "" }));
