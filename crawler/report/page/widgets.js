// The parts that the sections are made of. Strings only ever become text nodes.
const byID = (id) => document.getElementById(id);

// make builds an element from "tag.class.class".
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const button = (name, onclick, ...children) => Object.assign(make("button." + name, ...children), { type: "button", onclick });
const clipped = (name, text) => Object.assign(make(name + ".clip", text), { title: text });

function meter(share, colour) {
  const fill = make("i." + colour);
  fill.style.setProperty("--share", share);
  fill.hidden = !(share > 0);
  return make("span.meter", fill);
}

function badge(row) {
  if (!hasRecord(row)) return make("span.badge", "not crawled");
  return Object.assign(make("span.badge." + outcomeClasses[data.outcome[row]], statusOf(row)), { title: reasonOf(row) });
}

function urlOf(row) {
  if (!hasRecord(row)) return clipped("span.url", nameOf(row));
  return Object.assign(button("url.clip", () => showDetails(row), nameOf(row)), { title: data.url[row] });
}

const line = (...children) => make("div.line", ...children);
const urlLine = (row) => line(badge(row), urlOf(row), data.title[row] && clipped("span.note", data.title[row]));

// paged draws a list a page at a time, so that its length costs nothing.
function paged(items, draw, { perPage = 10, empty = "None.", frame = (drawn) => drawn } = {}) {
  if (!items?.length) return make("p.empty", empty);
  const list = make("div"), pages = Math.ceil(items.length / perPage);
  const show = (page, focused) => {
    const from = page * perPage, shown = items.slice(from, from + perPage);
    const turns = [["First", 0], ["Previous", page - 1], ["Next", page + 1], ["Last", pages - 1]].map(([label, to], i) =>
      Object.assign(button("turn", () => show(to, i), label), { disabled: to < 0 || to >= pages || to === page }));
    list.replaceChildren(...frame(shown.map(draw)));
    if (pages > 1) {
      list.append(make("div.pager", make("span.note", `${count(from + 1)}–${count(from + shown.length)} of ${count(items.length)}`), turns));
    }
    turns[focused]?.focus({ preventScroll: true });
    if (focused !== undefined) list.lastChild.scrollIntoView({ block: "nearest" });
  };
  show(0);
  return list;
}

// folded builds its contents when it is first opened.
function folded(summary, contents) {
  const element = make("details", make("summary.line", summary));
  element.addEventListener("toggle", () => element.append(make("div.inside", contents())), { once: true });
  return element;
}

function showDetails(row) {
  const dialog = byID("details"), url = data.url[row];
  const facts = [
    ["Status", data.status[row] > 0 && `${data.status[row]} ${data.statusText[data.status[row]]}`],
    ["Error", data.errors[row]?.text],
    ["Redirects to", data.location[row] >= 0 && urlOf(data.location[row])],
    ["Title", data.title[row]],
    ["Type", typeOf(row)],
    ["Size", data.bytes[row] > 0 && size(data.bytes[row])],
    ["Response time", data.ms[row] > 0 && duration(data.ms[row])],
    ["Depth", count(data.depth[row])],
    ["First found on", data.referrer[row] >= 0 && urlOf(data.referrer[row])],
    ["Links to", data.linksOut[row] > 0 && plural(data.linksOut[row], "URL")],
  ].filter(([, value]) => value);
  const address = make("a", readable(url));
  if (/^https?:\/\//.test(url)) Object.assign(address, { href: url, target: "_blank", rel: "noreferrer" });
  dialog.replaceChildren(make("div",
    make("header", badge(row), button("turn", () => dialog.close(), "Close")),
    make("h2", address),
    make("dl", facts.flatMap(([name, value]) => [make("dt", name), make("dd", value)])),
    make("h3", `Linked from ${plural(data.linksIn[row], "URL")}`),
    !data.hasLinks && make("p.note", onlyFirstReferrer),
    make("div.card.list", paged(sourcesOf(row), urlLine, { empty: "No record links here." }))));
  if (!dialog.open) dialog.showModal();
}

const onlyFirstReferrer = "These records name only each URL’s first referrer: crawl --with links to see them all.";
