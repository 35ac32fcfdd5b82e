// A list that is searched, filtered, sorted and paged by the address, and can be saved.
//
// A filter is { key, label, options, test }. One without options is set by a link, and shown as a chip.
// A column is { key, name, value, draw, kind }, where kind is "main", "wide", "number" or "short".
const perPage = 25;

const searchTexts = new Map();

// searched keeps the items whose text has every word. A list's texts are made at its first search.
function searched(items, textOf) {
  const words = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return items;
  if (searchTexts.get(textOf)?.items !== items) searchTexts.set(textOf, { items, texts: items.map((item) => textOf(item).toLowerCase()) });
  const { texts } = searchTexts.get(textOf);
  return items.filter((_, i) => words.every((word) => texts[i].includes(word)));
}

const filtered = (items, filters) => filters.reduce((kept, { key, test }) => (state[key] ? kept.filter(test(state[key])) : kept), items);

// The address has sort=KEY, or sort=-KEY for the largest first.
const sortOf = (column) => (state.sort === column.key ? 1 : state.sort === "-" + column.key ? -1 : 0);

function sorted(items, columns) {
  const column = columns.find(sortOf);
  if (!column) return items;
  const values = items.map(column.value), direction = sortOf(column);
  return range(items.length).sort((a, b) => (values[a] < values[b] ? -direction : values[a] > values[b] ? direction : 0)).map((i) => items[i]);
}

function drawHeading(column) {
  const direction = sortOf(column), next = -direction || (column.kind === "number" ? -1 : 1);
  const th = set(make("th." + column.kind, keyed("sort " + column.key, link("sort", changed({ sort: (next < 0 ? "-" : "") + column.key }), column.name))), { scope: "col" });
  return direction ? set(th, { "aria-sort": direction > 0 ? "ascending" : "descending" }) : th;
}

function drawTable(items, columns, empty) {
  if (!items.length) return make("p.empty", empty);
  const page = Math.max(1, Math.min(Math.ceil(items.length / perPage), parseInt(state.page) || 1));
  const drawRow = (item) => make("tr", columns.map((column) => set(make("td." + column.kind, column.draw(item)), { "data-name": column.name })));
  return [
    make("div.scroll", make("table", make("thead", make("tr", columns.map(drawHeading))),
      make("tbody", sorted(items, columns).slice((page - 1) * perPage, page * perPage).map(drawRow)))),
    pager(items.length, perPage, page, (to) => go(addressFor(changed({ page: to > 1 ? to : "" })))),
  ];
}

// The box outlives each drawing, so that typing is never interrupted. One search is one step back.
const searchBox = keyed("search", set(make("input"), { id: "search", type: "search", placeholder: "Search", "aria-label": "Search", autocomplete: "off", spellcheck: false }));
searchBox.oninput = () => go(addressFor(changed({ q: searchBox.value })), { replace: Boolean(state.q && searchBox.value) });

function drawFilter({ key, label, options }) {
  if (!options?.some(([value]) => value === state[key]) && state[key]) {
    return set(link("chip", changed({ [key]: "" }), `${label}: ${shortened(" " + state[key]).trim()} ✕`), { title: "Remove this filter" });
  }
  if (!options || options.length < 2 && !state[key]) return null;
  const menu = make("select", [["", "Any " + label.toLowerCase()], ...options].map(([value, text]) => new Option(text, value, false, value === state[key])));
  menu.onchange = () => go(addressFor(changed({ [key]: menu.value })), { from: menu });
  return keyed(key, set(menu, { "aria-label": label, name: key }));
}

const listParts = { filters: make("span.filters"), results: make("div"), matches: set(make("span.note"), { id: "matches", role: "status" }) };
const listCard = make("div.card.list", make("div.toolbar", searchBox, listParts.filters), listParts.results);

// drawList shows items that have been through searched and filtered. table gives what is saved of them, in order.
function drawList({ name, items, columns, filters = [], summary, table, tabs, empty = "Nothing matches." }) {
  const narrowed = ["q", "sort", ...filters.map(({ key }) => key)].some((key) => state[key]);
  if (searchBox.value !== (state.q ?? "")) searchBox.value = state.q ?? "";
  listParts.matches.textContent = summary;
  listParts.filters.replaceChildren(...filters.map(drawFilter).filter(Boolean),
    narrowed ? link("control.clear", { view: state.view, by: state.by, folder: state.folder }, "Clear all") : "");
  listParts.results.replaceChildren(...[
    make("div.toolbar.summary", tabs, listParts.matches, items.length > 0 && saveButton(name, () => table(sorted(items, columns)))),
    drawTable(items, columns, empty),
  ].flat().filter(Boolean));
  return listCard;
}

const partOf = (found, all, noun) => (found.length < all.length ? `${count(found.length)} of ` : "") + plural(all.length, noun);
