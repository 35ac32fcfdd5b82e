// How the site is laid out: its folders, and its redirects.
const isBelow = (row, prefix) => addressOf(row).startsWith(prefix);
const ownOrigin = local(home + "/");
const hasOtherOrigins = once(() => !rows.every((row) => isBelow(row, ownOrigin)));

// The folder "*" holds the origins.
const presentFolder = () => state.folder ?? ownOrigin;

// contentsOf lists a folder's folders, largest first, and then its files.
function contentsOf(folder) {
  const prefix = folder === "*" ? "" : folder;
  const nameIn = (row) => (prefix ? /^[^/?]*\/|.*/s.exec(addressOf(row).slice(prefix.length))[0] : local(originOf(data.url[row]) + "/"));
  return groupBy(rows.filter((row) => isBelow(row, prefix)), nameIn).map(([name, members]) => ({
    name, members, path: prefix + name, isFolder: !prefix || /^[^?]*\/$/.test(name),
    broken: sum(members, (row) => data.outcome[row] === BROKEN), bytes: sum(members, (row) => data.bytes[row]),
  })).sort((a, b) => b.isFolder - a.isFolder || b.members.length - a.members.length || (a.name < b.name ? -1 : 1));
}

const folderColumns = [
  { key: "name", name: "Name", kind: "main", value: ({ name }) => name,
    draw: ({ name, path, isFolder, members: [row] }) => (isFolder ? link("folder", { view: "folders", folder: path }, readable(name)) :
      [urlLink(row, readable(name) || "./"), make("div.note.clamp", data.title[row])]) },
  { key: "broken", name: "Status", kind: "short", value: ({ broken }) => -broken,
    draw: ({ isFolder, broken, path, members: [row] }) => (isFolder ?
      broken > 0 && link("badge.broken", { view: "urls", in: path, outcome: "broken" }, `${count(broken)} broken`) : statusBadge(row)) },
  { key: "urls", name: "URLs", kind: "number", value: ({ members }) => members.length,
    draw: ({ isFolder, path, members }) => isFolder && link("more", { view: "urls", in: path }, count(members.length)) },
  { key: "size", name: "Size", kind: "number", value: ({ bytes }) => bytes, draw: ({ bytes }) => bytes > 0 && size(bytes) },
];

function drawTrail(folder) {
  const steps = folder === "*" ? [] : folder.match(/^[a-z]+:\/\/[^/]*\/|[^/]*\//g) ?? [];
  const step = (path, name) => link("step", { view: "folders", folder: path }, name);
  return make("p.trail", hasOtherOrigins() && step("*", "All sites"),
    steps.map((name, i) => step(steps.slice(0, i + 1).join(""), name === ownOrigin && !i ? siteName : readable(name.slice(0, -1)) || "/")));
}

const folderText = ({ name, isFolder, members: [row] }) => `${readable(name)} ${isFolder ? "" : `${data.title[row]} ${statusOf(row)}`}`;

function drawFolders() {
  const all = contentsOf(presentFolder()), items = searched(all, folderText);
  return [make("div.intro", heading("Folders"), drawTrail(presentFolder())),
    drawList({ name: "folder", items, columns: folderColumns, summary: partOf(items, all, "item"), table: (list) => urlTable(list.flatMap(({ members }) => members)) })];
}

const isLoop = (chain) => chain.indexOf(chain.at(-1)) < chain.length - 1;
const endOf = (chain) => statusOf(chain.at(-1)) || "Not crawled";
const chainText = (chain) => [...chain.map(nameOf), ...chain.map(addressOf), ...chain.map(statusOf), endOf(chain)].join(" ");

const chainColumns = [
  { key: "url", name: "From", kind: "main", value: ([row]) => data.url[row], draw: ([row]) => [urlLink(row), make("div.note", statusOf(row))] },
  { key: "to", name: "To", kind: "main", value: (chain) => data.url[chain.at(-1)], draw: (chain) => chain.slice(1).map((row) => make("div", note("→ "), urlLink(row))) },
  { key: "status", name: "Ends in", kind: "short", value: endOf, draw: (chain) => statusBadge(chain.at(-1)) },
  { key: "hops", name: "Hops", kind: "number", value: (chain) => chain.length, draw: (chain) => (isLoop(chain) ? "a loop" : count(chain.length - 1)) },
  { key: "links", name: "Links in", kind: "number", value: ([row]) => linksIn(row), draw: ([row]) => count(linksIn(row)) },
];

const chainTable = (chains) => [["url", "status", "through", "final_url", "final_status", "hops", "links_in", "referrers"], ...chains.map((chain) => (
  [addressOf(chain[0]), statusOf(chain[0]), chain.slice(1, -1).map(addressOf).join("\n"), addressOf(chain.at(-1)), endOf(chain), chain.length - 1, ...referrerCells(chain[0])]))];

function drawRedirects() {
  const items = searched(data.chains, chainText);
  return [make("div.intro", heading("Redirects")), drawList({
    name: "redirects", items, columns: chainColumns, summary: partOf(items, data.chains, "redirect"), table: chainTable,
    empty: data.chains.length ? undefined : "Nothing redirects.",
  })];
}
