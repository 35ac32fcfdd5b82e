// Lists as files that open correctly, and harmlessly, in a spreadsheet.

// cellLimit is what one of Excel's cells holds, less room for an apostrophe and an ellipsis.
const cellLimit = 32765;

// csvCell puts an apostrophe before what a spreadsheet would run as a formula. A plain number is left alone.
function csvCell(value) {
  let text = String(value ?? "").replace(/[^\P{Cc}\n\t\r]/gu, "\ufffd");
  if (text.length > cellLimit) text = text.slice(0, cellLimit) + "…";
  if (/^\s*[=+\-@＝＋－＠]/.test(text) && !/^[+-]?(\d+\.?\d*|\.\d+)$/.test(text)) text = "'" + text;
  // Some spreadsheets also split at semicolons and tabs.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// saveButton saves a table, which is a row of names and then the rows. Nothing is worked out until it is pressed.
function saveButton(name, table) {
  return button("control.save", () => {
    const lines = table().map((cells) => cells.map(csvCell).join(",") + "\r\n");
    const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
    set(make("a"), { href, download: `${siteName}-${name}.csv`.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "-") }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60e3);
  }, "Save as CSV");
}

// referrerCells are how many pages lead to a row, and as many of them as fit a cell, one a line.
function referrerCells(row) {
  const sources = sourcesOf(row), room = cellLimit - 40;
  let text = "", listed = 0;
  for (; listed < sources.length && text.length + data.url[sources[listed]].length < room; listed++) text += addressOf(sources[listed]) + "\n";
  return [sources.length, listed < sources.length ? `${text}and ${count(sources.length - listed)} more` : text.trimEnd()];
}

// urlTable has a line for each URL, or for each of its matches under --each.
function urlTable(list) {
  const names = ["url", "status", "error", "location", "title", "content_type", "bytes", "elapsed_ms", "depth", "change", "links_in", "referrers"];
  return [[...names, ...selectedNames.map((name) => (names.includes(name) ? "data." + name : name))], ...list.flatMap((row) => {
    const cells = [addressOf(row), statusOf(row), errorOf(row), addressOf(data.location[row]), data.title[row], typeOf(row),
      data.bytes[row], data.ms[row], data.depth[row], changeOf(row), ...referrerCells(row)];
    return (selected.has(row) ? selectedOf(row) : [{}]).map((values) => [...cells, ...selectedNames.map((name) => asText(valueNamed(values, name)))]);
  })];
}

const valueNamed = (values, name) => (Object.hasOwn(values, name) ? values[name] : "");

// findingTable has a line for each finding, so every page that refers to a broken URL is there.
const findingTable = (list) => [["severity", "rule", "page", "file", "line", "url", "text", "detail", "fix"], ...list.map((f) => (
  [f.rule.severity, f.rule.name, addressOf(f.page), f.file, f.line || "", addressOf(f.url), f.text, local(f.detail), f.rule.fix]))];
