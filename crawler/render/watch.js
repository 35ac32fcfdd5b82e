// Runs before the page's own scripts. It keeps the page from leaving, and tells whether it is still at work.
(() => {
  if (window !== top) return;
  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame } = window;
  const now = performance.now.bind(performance);

  // Refusing the request would be too late: a navigation that has begun stops the parser.
  const leftFor = new Set();
  window.navigation?.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    event.preventDefault();
    if (!event.formData && leftFor.size < 100) leftFor.add(event.destination.url);
  });
  // A form stops the parser even before that event.
  const { submit } = HTMLFormElement.prototype;
  HTMLFormElement.prototype.submit = function () {
    if (document.readyState == "loading") setTimeout(() => HTMLFormElement.prototype.submit.call(this), 10);
    else submit.call(this);
  };
  // These cannot be cancelled, and lead only to the tab's blank first page.
  History.prototype.back = History.prototype.go = () => {};

  // When each timer is first due.
  const timers = new Map();
  const watched = (start) => (handler, delay, ...rest) => {
    const run = typeof handler != "function" ? handler : function (...values) {
      timers.delete(id);
      return handler.apply(this, values);
    };
    const id = start(run, delay, ...rest);
    timers.set(id, now() + (Number(delay) || 0));
    if (run === handler) setTimeout(() => timers.delete(id), delay);
    return id;
  };
  window.setTimeout = watched(setTimeout);
  window.setInterval = watched(setInterval);
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };

  // Observers and animation callbacks act on a change only when the next frame is drawn.
  let changed = true, undrawn = 0;
  new MutationObserver(() => { changed = true; }).observe(document, { subtree: true, childList: true, characterData: true });

  const busy = (patience) => {
    if (changed) {
      changed = false;
      undrawn++;
      requestAnimationFrame(() => undrawn--);
    }
    const horizon = now() + patience;
    return undrawn > 0 || [...timers.values()].some((due) => due <= horizon);
  };

  // For scrolling: how far each pane has been, and the links on the way.
  const furthest = new Map(), passed = new Map();
  const drawn = () => new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, 250);
  });
  const rewind = async () => {
    for (const pane of furthest.keys()) pane.scrollTo({ top: 0, behavior: "instant" });
    await drawn();
    return true;
  };
  // For clicking: what is known of each selector.
  const clicks = new Map();
  Object.defineProperty(window, "__crawl", { value: { busy, leftFor, furthest, passed, drawn, rewind, clicks } });
})();
