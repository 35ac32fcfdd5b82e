// The site as folders. A folder's contents are worked out when it is opened.

// folderContents lists the folders and then the files among rows whose URLs share their first `from` characters.
function folderContents(members, from) {
  const folderOf = (row) => /^[^/?]*\/|/.exec(data.url[row].slice(from))[0];
  const groups = groupBy(members, folderOf);
  const files = groups.find(([name]) => !name)?.[1] ?? [];
  files.sort((a, b) => (data.url[a] < data.url[b] ? -1 : 1));
  return paged([...groups.filter(([name]) => name), ...files], (entry) => (
    Array.isArray(entry) ? drawFolder(entry[0], entry[1], from + entry[0].length, members.length) : drawFile(entry, from)), { perPage: 15 });
}

function drawFolder(name, members, end, total) {
  const broken = sum(members, (row) => data.outcome[row] === BROKEN);
  return folded([
    clipped("strong.grow", readable(name)),
    broken > 0 && make("span.badge.broken", `${count(broken)} broken`),
    meter(members.length / total, "accent"),
    make("span.number", plural(members.length, "URL")),
    make("span.number.note", size(sum(members, (row) => data.bytes[row]))),
  ], () => folderContents(members, end));
}

function drawFile(row, from) {
  const name = Object.assign(urlOf(row), { textContent: readable(data.url[row].slice(from)) || "./" });
  return line(badge(row), name, clipped("span.note.grow", data.title[row]), make("span.number.note", size(data.bytes[row])));
}

function drawTree() {
  byID("tree").append(paged(origins, ([origin, members]) => drawFolder(origin + "/", members, origin.length + 1, rows.length)));
  byID("tree").querySelector("details").open = true;
}
