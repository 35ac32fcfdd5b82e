// The parts that the views are made of. Strings only ever become text nodes.
const byID = (id) => document.getElementById(id);

// make builds an element from "tag.class.class".
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const keyed = (key, element) => set(element, { "data-key": key });
const button = (name, onclick, ...children) => Object.assign(make("button." + name, ...children), { type: "button", onclick });
const link = (name, wanted, ...children) => set(make("a." + name, ...children), { href: addressFor(wanted) });
const heading = (...children) => set(make("h2", ...children), { tabindex: -1 });
const note = (text) => text && make("span.note", text);
const dotted = (...parts) => parts.filter(Boolean).join(" · ");

function meter(share, colour) {
  const fill = make("i." + colour);
  fill.style.setProperty("--share", share);
  fill.hidden = !(share > 0);
  return make("span.meter", fill);
}

const statusBadge = (row) => (hasRecord(row) ? make("span.badge." + outcomes[data.outcome[row]], statusOf(row)) : make("span.badge", "Not crawled"));
const severityBadge = (severity) => make("span.badge." + severity, capital(severity));
const countBadges = (counts) => make("span.badges", severities.map((name, i) => counts[i] > 0 && make("span.badge." + name, plural(counts[i], name))));

// urlLink opens a URL's panel over the present view.
const urlLink = (row, name = nameOf(row)) => link("url", { ...state, url: addressOf(row) }, name);

// pager leads through a list's pages, which count from 1. Its buttons stay enabled, so that none loses the focus.
function pager(total, perPage, page, turnTo) {
  const last = Math.ceil(total / perPage);
  if (last < 2) return null;
  const turn = ([label, to]) => {
    const stays = to < 1 || to > last || to === page;
    return set(keyed(label, button("control", () => stays || turnTo(to, label), label)), { "aria-disabled": stays });
  };
  return make("div.pager", note(`${count((page - 1) * perPage + 1)}–${count(Math.min(total, page * perPage))} of ${count(total)}`),
    [["First", 1], ["Previous", page - 1], ["Next", page + 1], ["Last", last]].map(turn));
}

// paged draws a short list a page at a time, so that its length costs nothing.
function paged(items, draw) {
  const list = make("div.card.lines"), perPage = 10;
  const turnTo = (page, label) => {
    list.replaceChildren(...items.slice((page - 1) * perPage, page * perPage).map(draw), pager(items.length, perPage, page, turnTo) ?? "");
    if (label) list.querySelector(`[data-key=${label}]`).focus();
  };
  turnTo(1);
  return list;
}
