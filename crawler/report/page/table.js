// The table of all URLs.
const tableColumns = [
  { name: "Status", values: data.status, draw: badge },
  { name: "URL", values: data.url, draw: urlOf },
  { name: "Title", values: data.title, draw: (row) => clipped("span.note", data.title[row] || data.errors[row]?.text || "") },
  { name: "Type", values: rows.map(typeOf), draw: (row) => clipped("span.note", typeOf(row)) },
  { name: "Size", values: data.bytes, numeric: true, draw: (row) => data.bytes[row] > 0 && size(data.bytes[row]) },
  { name: "Time", values: data.ms, numeric: true, draw: (row) => data.ms[row] > 0 && duration(data.ms[row]) },
  { name: "Depth", values: data.depth, numeric: true, draw: (row) => count(data.depth[row]) },
  data.hasLinks && { name: "Links in", values: data.linksIn, numeric: true, draw: (row) => count(data.linksIn[row]) },
].filter(Boolean);

const view = { order: rows, column: null, direction: 0, only: null, texts: null };

function sortBy(column) {
  view.direction = view.column === column ? -view.direction : column.numeric ? -1 : 1;
  view.column = column;
  const { values } = column, { direction } = view;
  view.order = rows.slice().sort((a, b) => (values[a] < values[b] ? -direction : values[a] > values[b] ? direction : 0));
  drawTable();
  document.querySelector("[aria-sort] button").focus({ preventScroll: true });
}

function searchText(row) {
  const url = data.url[row], decoded = url.includes("%") ? readable(url) : "";
  return `${url} ${decoded} ${data.title[row]} ${statusOf(row)} ${data.errors[row]?.text ?? ""}`.toLowerCase();
}

function matchingRows() {
  const words = byID("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const outcome = byID("outcome").selectedIndex - 1, type = byID("type").selectedIndex - 1;
  if (words.length) view.texts ??= rows.map(searchText);
  return view.order.filter((row) => (outcome < 0 || data.outcome[row] === outcome) && (type < 0 || data.type[row] === type) &&
    (!view.only || view.only.has(row)) && words.every((word) => view.texts[row].includes(word)));
}

function drawTable() {
  const cell = (tag, column, child) => make(tag + (column.numeric ? ".number" : "." + column.name.toLowerCase() + "-cell"), child);
  const heading = (column) => {
    const th = cell("th", column, button("sort", () => sortBy(column), column.name));
    if (column === view.column) th.setAttribute("aria-sort", view.direction > 0 ? "ascending" : "descending");
    return th;
  };
  const found = matchingRows();
  byID("matches").textContent = (found.length < rows.length ? `${count(found.length)} of ` : "") + plural(rows.length, "URL");
  byID("table").replaceChildren(paged(found, (row) => make("tr", tableColumns.map((column) => cell("td", column, column.draw(row)))), {
    perPage: 20,
    empty: "No URL matches.",
    frame: (drawn) => [make("div.scroll", make("table", make("thead", make("tr", tableColumns.map(heading))), make("tbody", drawn)))],
  }));
}

// narrow shows just these rows in the table, or all of them again if there are none.
function narrow(label, members) {
  view.only = members && new Set(members);
  Object.assign(byID("narrowed"), { textContent: label + " ✕", hidden: !members });
  if (members) {
    byID("search").value = "";
    byID("outcome").selectedIndex = byID("type").selectedIndex = 0;
  }
  drawTable();
  byID("urls").scrollIntoView();
}

function startTable() {
  for (const name of ["Any outcome", ...outcomeNames]) byID("outcome").append(make("option", name));
  for (const name of ["Any type", ...data.types]) byID("type").append(make("option", name || "none"));
  for (const id of ["search", "outcome", "type"]) byID(id).oninput = drawTable;
  byID("narrowed").onclick = () => narrow("", null);
  drawTable();
}
