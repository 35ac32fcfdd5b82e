// Judges the last click for a selector, and makes the next. Returns whether it clicked or, under onlyLook, would have.
(selector, onlyLook) => {
  const { clicks } = window.__crawl;
  if (!clicks.has(selector)) clicks.set(selector, { times: new WeakMap(), spent: new WeakSet(), sizes: new Set(), misses: 0 });
  const state = clicks.get(selector), { times, spent, sizes, last } = state;

  const root = document.documentElement;
  const size = root ? root.textContent.length + root.getElementsByTagName("*").length : 0;
  const matches = [...document.querySelectorAll(selector)].filter((e) =>
    e.checkVisibility({ visibilityProperty: true }) && !e.matches(":disabled, [aria-disabled=true], [aria-expanded=true]"));
  const click = (element) => {
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
    }
  };

  state.last = null;
  if (last && size > last.size && !sizes.has(size)) {
    state.misses = 0;
  } else if (last) {
    spent.add(last.element);
    // A button that is made anew each time is never seen to be spent.
    if (!last.element.isConnected && matches.length >= last.matches) state.misses++;
    // A second click has closed what the first opened.
    if (size < last.size && sizes.has(size) && times.get(last.element) == 2 && last.element.isConnected) {
      click(last.element);
      return true;
    }
  }
  sizes.add(size);

  // Two misses, so that such a button ends up open if it is a toggle.
  const next = state.misses < 2 && matches.find((e) => !spent.has(e));
  if (!next || onlyLook) return Boolean(next);
  times.set(next, (times.get(next) ?? 0) + 1);
  state.last = { element: next, size, matches: matches.length };
  click(next);
  return true;
}
