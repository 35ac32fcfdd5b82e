// Scrolls the page and its panes towards their ends, a screen at a time, for up to a second. Returns whether anything moved.
// Under onlyLook it returns whether there is further to go.
async (onlyLook) => {
  const { furthest, passed, drawn } = window.__crawl;
  const root = document.scrollingElement;
  if (!root) return false;

  const isPane = (e) => e.clientHeight >= 100 && e.scrollHeight > e.clientHeight && /auto|scroll/.test(getComputedStyle(e).overflowY);
  const panes = new Set([root, ...[...document.querySelectorAll("body, body *")].filter(isPane)]);
  // Only new ground counts, or a page that scrolls itself back would never end.
  const goesOn = (pane) => (furthest.get(pane) ?? 0) + pane.clientHeight < pane.scrollHeight - 1;
  if (onlyLook) return [...panes].some(goesOn);
  const advance = (pane) => {
    if (!goesOn(pane)) return false;
    const from = furthest.get(pane) ?? 0;
    pane.scrollTo({ top: from + Math.max(0.9 * pane.clientHeight, (pane.scrollHeight - from) / 100), behavior: "instant" });
    if (pane.scrollTop <= from) return false;
    furthest.set(pane, pane.scrollTop);
    return true;
  };

  let moved = false;
  for (const until = performance.now() + 1000; performance.now() < until; moved = true) {
    if (![...panes].map(advance).includes(true)) break;
    // A long list may drop the rows that leave the screen.
    for (const link of document.links) if (!passed.has(link.href)) passed.set(link.href, link.cloneNode());
    await drawn();
  }
  return moved;
}
