// The records. A row is an index into each column of data.
const data = JSON.parse(document.getElementById("data").textContent);
const { about, phrases } = data;
const rows = range(data.status.length);
const [OK, REDIRECTED, BLOCKED, BROKEN] = [0, 1, 2, 3];
const outcomes = ["ok", "redirected", "blocked", "broken"];
const outcomeNames = ["OK", "Redirected", "Blocked", "Broken"];

const hasRecord = (row) => row >= 0 && row < rows.length;
const phraseOf = (column) => (row) => phrases[column[row]] ?? "";
const statusOf = phraseOf(data.status), typeOf = phraseOf(data.type), changeOf = phraseOf(data.change);
const errorOf = (row) => local(phraseOf(data.error)(row));
const isPage = (row) => data.outcome[row] === OK && typeOf(row).includes("html");
const originOf = (url) => /^[a-z]+:\/\/[^/]*|/.exec(url)[0];

// The site is where the seeds led. It may have fewer URLs than one that it links to.
const startRows = rows.filter((row) => data.depth[row] === 0 && data.outcome[row] === OK);
const origins = groupBy(startRows.length ? startRows : rows, (row) => originOf(data.url[row]));
const home = origins[0]?.[0] ?? "";
const pageCount = sum(rows, (row) => isPage(row) && (data.title[row] !== "" || data.url[row].startsWith(home)));

// A folder with no address of its own is crawled at this one, which means nothing to a reader.
const placeholder = "http://site.invalid";
const local = (text) => text.replaceAll(placeholder + "/", "/");
const siteName = about.folder || (home === placeholder ? "Local folder" : home.replace(/^[a-z]+:\/\//, "") || "Records");

const addressOf = (row) => local(data.url[row] ?? "");
const shortened = (text) => readable(local(home ? text.replaceAll(" " + home + "/", " /") : text));

function nameOf(row) {
  const url = data.url[row] ?? "";
  return readable(url.startsWith(home + "/") ? url.slice(home.length) : local(url));
}

// rowAt finds a URL as the report's own address spells it. No such URL is -1.
const rowAt = (address) => data.url.findIndex((url) => url.endsWith(address) && local(url) === address);

// A page has one set of selected values, or one for each match of --each.
const selected = Map.groupBy(data.selected.filter(({ values }) => values instanceof Object), ({ row }) => row);
const selectedOf = (row) => (selected.get(row) ?? []).map(({ values }) => values);
const selectedNames = [...new Set(data.selected.flatMap(({ values }) => Object.keys(values ?? {})))];

const bytesOf = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));

async function metadataOf(row) {
  const line = data.metadata[row], i = data.metadataBlocks.findIndex(({ last }) => last >= line);
  const inflated = new Blob([bytesOf(data.metadataBlocks[i].deflated)]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  const lines = (await new Response(inflated).text()).split("\n");
  return JSON.parse(lines[line - 1 - (data.metadataBlocks[i - 1]?.last ?? 0)]);
}
