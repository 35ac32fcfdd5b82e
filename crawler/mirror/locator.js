// Written by crawl mirror. The site's scripts work out URLs as they run, and this leads those to the copy's files.
(names => {
  const tag = document.currentScript, page = new URL(tag.dataset.url), served = location.protocol != "file:";
  const withoutHash = url => url.split("#")[0];
  const here = withoutHash(location.href), folder = new URL(".", tag.src).href;

  // A script may spell a URL as the site did, from the server's root, or from its own file.
  const files = new Set(), fileOf = new Map();
  for (const [url, name] of Object.entries(names)) {
    const file = new URL(name, folder).href;
    files.add(file);
    fileOf.set(url, file);
    if (url.startsWith(page.origin + "/")) {
      const path = url.slice(page.origin.length);
      fileOf.set(location.origin + path, file).set(folder + path.slice(1), file);
    }
  }
  for (const file of files) fileOf.set(file, file);

  function locate(link) {
    const text = String(link);
    for (const base of text == "" || text[0] == "#" ? [] : [document.baseURI, page]) {
      const url = URL.canParse(text, base) && new URL(text, base), file = url && fileOf.get(withoutHash(url.href));
      if (file) return file + url.hash;
    }
    return link;
  }

  const {fetch} = window, {open} = XMLHttpRequest.prototype, {setAttribute} = Element.prototype;
  window.fetch = (to, ...rest) => fetch(to instanceof Request && to.method == "GET" ? new Request(locate(to.url), to) : locate(to), ...rest);
  XMLHttpRequest.prototype.open = function (method, url, ...rest) { return open.call(this, method, locate(url), ...rest); };
  window.Worker = class extends Worker { constructor(url, options) { super(locate(url), options); } };
  const loaders = [[HTMLScriptElement, "src"], [HTMLImageElement, "src"], [HTMLSourceElement, "src"], [HTMLMediaElement, "src"],
    [HTMLIFrameElement, "src"], [HTMLLinkElement, "href"]];
  for (const [type, name] of loaders) {
    const property = Object.getOwnPropertyDescriptor(type.prototype, name);
    Object.defineProperty(type.prototype, name, {...property, set(link) {
      const to = locate(link), inVain = this.rel == "prefetch" && !files.has(to);
      if (!inVain) property.set.call(this, to);
    }});
    type.prototype.setAttribute = function (key, value) { setAttribute.call(this, key, key == name ? locate(value) : value); };
  }

  // A router would ask the server for what only the site had, so a link to another page opens its file.
  addEventListener("click", event => {
    const link = event.composedPath().find(node => node instanceof HTMLAnchorElement && node.href);
    const to = link ? locate(link.href) : "", file = withoutHash(to);
    if (!files.has(file)) return;
    if (to != link.href) link.href = to;
    if (file != here && /\.x?html?$/.test(file)) event.stopImmediatePropagation();
  }, true);

  if (!served) return;
  const element = (name, properties) => Object.assign(document.createElement(name), properties);
  if (!("hasMap" in tag.dataset)) { // some browsers take only one
    const imports = Object.fromEntries([...fileOf].filter(([url, file]) => url != file && /\.m?js$/.test(file) && !url.endsWith("/")));
    tag.after(element("script", {type: "importmap", textContent: JSON.stringify({imports})}));
  }

  // A router reads the address as it starts, and knows only the site's. The file's comes back so that a reload works.
  const address = location.origin + page.pathname + page.search, routerStartMillis = 1000;
  const move = (from, to) => withoutHash(location.href) == from && history.replaceState(history.state, "", to + location.hash);
  if (address == here) return;
  tag.after(element("base", {href: here}));
  move(here, address);
  addEventListener("load", () => setTimeout(move, routerStartMillis, address, here));
  addEventListener("pagehide", () => move(address, here));

  // Back from a place in this page, a router would load the page again, and might need a file that no one saved.
  const {pushState} = history, isRoute = () => /^#[/!]/.test(location.hash);
  let routed = isRoute();
  history.pushState = (...args) => {
    pushState.apply(history, args);
    routed ||= withoutHash(location.href) != here || isRoute();
  };
  addEventListener("popstate", event => {
    routed ||= isRoute();
    if (!routed) return event.stopImmediatePropagation();
    move(here, address);
    setTimeout(move, 0, address, here);
  }, true);
})
