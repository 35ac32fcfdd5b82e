// The records. A row is an index into each column of data.
const data = JSON.parse(document.getElementById("data").textContent);
const rows = data.status.map((_, row) => row);
const [OK, REDIRECTED, BLOCKED, BROKEN] = [0, 1, 2, 3];
const outcomeNames = ["OK", "Redirected", "Blocked", "Broken"];
const outcomeClasses = ["ok", "redirected", "blocked", "broken"];

const hasRecord = (row) => row < rows.length;
const typeOf = (row) => data.types[data.type[row]];
const statusOf = (row) => data.errors[row]?.kind ?? String(data.status[row] || "none");
const reasonOf = (row) => data.errors[row]?.text ?? data.statusText[data.status[row]];
const originOf = (url) => /^[a-z]+:\/\/[^/]*|/.exec(url)[0];
const sum = (list, value) => list.reduce((total, item) => total + value(item), 0);

// groupBy returns [key, rows] pairs, largest first.
function groupBy(list, keyOf) {
  const groups = new Map();
  for (const row of list) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

const origins = groupBy(rows, (row) => originOf(data.url[row]));
const home = origins[0][0];

// readable decodes letters and digits only, so that no escape can disguise a URL.
function readable(url) {
  return url.replace(/(%[89a-f][0-9a-f])+/gi, (escaped) => {
    try {
      const text = decodeURIComponent(escaped);
      return /^[\p{L}\p{N}\p{M}]+$/u.test(text) ? text : escaped;
    } catch {
      return escaped;
    }
  });
}

function nameOf(row) {
  const url = data.url[row];
  return readable(url.startsWith(home + "/") ? url.slice(home.length) : url);
}

// sourcesOf unpacks the rows that link to a row: zigzag varints, each a difference from the last.
function sourcesOf(row) {
  const sources = [];
  let source = 0, value = 0, shift = 0;
  for (const char of atob(data.sources[row] ?? "")) {
    const byte = char.charCodeAt(0);
    value |= (byte & 0x7f) << shift;
    shift += 7;
    if (byte < 0x80) {
      sources.push((source += (value >>> 1) ^ -(value & 1)));
      value = shift = 0;
    }
  }
  return sources;
}

const count = new Intl.NumberFormat("en").format;
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${rounded(bytes / 1000 ** power)} ${units[power]}`;
}

function duration(ms) {
  const [unit, name] = [[3600e3, "h"], [60e3, "min"], [1e3, "s"]].find(([unit]) => ms >= unit) ?? [1, "ms"];
  return `${rounded(ms / unit)} ${name}`;
}
