// The view lives in the address, after the #. Everything that changes it is a link, or calls go.
const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let state = readAddress();

const addressFor = (wanted) => "#" + new URLSearchParams(Object.entries(wanted).filter(([, value]) => value !== "" && value !== undefined));

// changed is the present view with some changes. A list whose items change starts at its first page.
const changed = (changes) => ({ ...state, page: "", ...changes });

// focusKey names a control, so that its like can be found once the view has been drawn again.
const focusKey = (element) => element?.dataset?.key ?? element?.getAttribute?.("href");

function go(address, { replace = false, from = document.activeElement } = {}) {
  const focus = focusKey(from);
  history.replaceState({ scroll: scrollY, focus }, "");
  history[replace || address === location.hash ? "replaceState" : "pushState"](null, "", address);
  show({ focus: from?.dataset?.key });
}

function followAddress() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => show(history.state ?? {}));
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.getAttribute("href"), { from: link });
  });
}
