// Numbers and words as they are shown.
const count = new Intl.NumberFormat("en").format;
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const sum = (list, value) => list.reduce((total, item) => total + value(item), 0);
const range = (length) => Array.from({ length }, (_, i) => i);
const distinct = (list, value) => new Set(list.map(value)).size;

// groupBy returns [key, items] pairs, largest first.
const groupBy = (list, keyOf) => [...Map.groupBy(list, keyOf)].sort((a, b) => b[1].length - a[1].length);

// once puts off work until its result is first needed.
function once(work) {
  let result;
  return () => (result ??= work());
}

function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${rounded(bytes / 1000 ** power)}\u00a0${units[power]}`;
}

function duration(ms) {
  const [unit, name] = [[3600e3, "h"], [60e3, "min"], [1e3, "s"]].find(([unit]) => ms >= unit) ?? [1, "ms"];
  return `${rounded(ms / unit)} ${name}`;
}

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

// asText gives any JSON value as lines.
function asText(value) {
  if (Array.isArray(value)) return value.map(asText).join("\n");
  return value instanceof Object ? JSON.stringify(value) : String(value ?? "");
}
