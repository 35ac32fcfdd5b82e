// Returns the document as HTML that reads the same without its scripts, or null if it is over the limit.
({ url, limit, leftFor = [] }) => {
  if (location.protocol != "http:" && location.protocol != "https:") throw "the page has left";
  const root = document.documentElement;
  if (!root) return "";
  const add = (tag, attributes) => {
    const element = document.createElement(tag);
    for (const name of Object.keys(attributes)) element.setAttribute(name, attributes[name]);
    (document.head ?? root).append(element);
  };

  // After pushState, relative links no longer start from the URL that was fetched.
  const folder = (address) => new URL(".", address).href;
  if (!document.querySelector("base[href]") && folder(location.href) != folder(url)) add("base", { href: location.href });

  if (document.characterSet != "UTF-8") {
    for (const meta of document.querySelectorAll('meta[charset], meta[http-equiv="content-type" i]')) meta.remove();
    add("meta", { charset: "utf-8" });
  }

  // As a refresh, a script's navigation is a link like any other, and nofollow covers it.
  for (const target of new Set([...(window.__crawl?.leftFor ?? []), ...leftFor])) {
    if (/^https?:/.test(target) && target.split("#")[0] != url.split("#")[0]) add("meta", { "http-equiv": "refresh", content: `0; url=${target}` });
  }

  const present = new Set([...document.links].map((link) => link.href));
  for (const [href, link] of window.__crawl?.passed ?? []) {
    if (!present.has(href)) (document.body ?? root).append(Object.assign(link, { href, hidden: true }));
  }

  const shadowRoots = [];
  const gather = (tree) => {
    for (const { shadowRoot } of tree.querySelectorAll("*")) {
      if (shadowRoot) {
        shadowRoots.push(shadowRoot);
        gather(shadowRoot);
      }
    }
  };
  gather(document);

  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const html = shadowRoots.length > 0 && root.getHTML && document.contentType == "text/html"
    ? `${doctype}${root.cloneNode().outerHTML.slice(0, -"</html>".length)}${root.getHTML({ shadowRoots })}</html>`
    : `${doctype}${root.outerHTML}`;
  return html.length > limit ? null : html;
}
