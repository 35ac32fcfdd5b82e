// The heading, and the view that the address names.
const views = {
  fix: { name: "Fix first", draw: drawFixFirst },
  findings: { name: "Findings", draw: drawFindings },
  urls: { name: "All URLs", draw: drawURLs },
  folders: { name: "Folders", draw: drawFolders },
  redirects: { name: "Redirects", draw: drawRedirects },
  figures: { name: "Figures", draw: drawCharts },
};
const kind = about.isAudit ? "Site audit" : "Crawl report";
const main = byID("view");

function drawHeader() {
  byID("kind").append(kind);
  byID("site").append(siteName, origins.length > 1 ? make("small", ` and ${plural(origins.length - 1, "other site")}`) : "");
  const first = about.first && new Date(about.first);
  byID("when").append(dotted(first && "Crawled " + first.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" }),
    plural(rows.length, "URL"), size(sum(rows, (row) => data.bytes[row])), first && duration(new Date(about.last) - first)));
  byID("remarks").append(...(about.notes ?? []).map((text) => make("p.note", local(text))), about.partial ? make("p.partial",
    make("strong", "This report is partial. "), "The records do not show that the crawl reached the whole site: it may have stopped at a limit, or been interrupted.") : "");
}

// drawView leaves the list's card in place if it is to stay, since the search box would lose the focus.
function drawView(key) {
  const parts = views[key].draw();
  if (parts.includes(listCard) && listCard.isConnected) main.firstChild.replaceWith(parts[0]);
  else main.replaceChildren(...parts);
  byID("views").replaceChildren(...Object.entries(views).map(([view, { name }]) => (
    set(link("tab", view === "fix" ? {} : { view }, name), { "aria-current": view === key && "page" }))));
  document.title = `${siteName}: ${key === "fix" ? kind.toLowerCase() : views[key].name}`;
}

let drawn = null;

// show draws what the address says. The focus goes to the control named, if it is there, and else to the view's heading.
function show({ focus, scroll }) {
  state = readAddress();
  const view = addressFor({ ...state, url: "" }), isFirst = drawn === null, isNew = view !== drawn;
  drawn = view;
  if (isNew) drawView(Object.hasOwn(views, state.view) ? state.view : "fix");
  showPanel();
  if (panel.open || isFirst) return;
  if (!isNew && main.contains(document.activeElement)) return;
  const control = focus && [...main.querySelectorAll("[data-key], a")].find((element) => focusKey(element) === focus);
  (control || main.querySelector("h2")).focus({ preventScroll: true });
  if (scroll !== undefined || !control && isNew) scrollTo(0, scroll ?? 0);
  else control?.scrollIntoView?.({ block: "nearest" });
}

byID("theme").onclick = () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};

drawHeader();
followAddress();
show({});
