// Package render runs pages in headless Chromium, between the fetch and the scan.
//
//	browser, err := render.Open(ctx, render.Options{})
//	...
//	defer browser.Close()
//	c := crawler.Crawler{Renderer: browser}
//
// A page waits for one of a bounded number of tabs. The tab is new, and shares
// no storage or process with any other. Its document is the body that
// the crawler has already fetched. When the page has loaded, gone quiet and
// been scrolled to its end, or at its deadline, its DOM is read and the tab is
// destroyed. A page whose tab or browser crashes is tried again, in a new browser
// if need be.
//
// The browser has no network. Each request of a tab is paused, sent through the
// crawler, and answered with what came back, one redirect at a time, so the
// browser still applies its own rules on origins. What cannot be paused fails.
//
// # When a page is done
//
// Timers and changes to the DOM get 2 seconds in all, so that a clock or a carousel does not hold a
// page until its deadline. The page is then scrolled a screen at a time, and so is each pane that has a
// scroll bar, but not frames or panes in a shadow root. It is read back at its top. Links that were
// seen on the way and have since been removed, as in a list that recycles its rows, are added as hidden
// a elements. Open shadow roots are written as templates.
//
// At its end the selectors of [Options.Click] are clicked, and the scrolling goes on if that adds to the
// page. It is read only once those of [Options.WaitFor] have matched. [Browser.Report] names the pages
// that had no end.
//
// The deadline leaves out the wait for a tab, and any time in which all of the page's requests are
// waiting for a host's turn.
//
// # Pages that misbehave
//
//   - A page that polls is given the last answer again after three equal requests. Date.now() or
//     Math.random() in the query does not make a request different. A click starts the count afresh.
//   - A page that navigates away stays, and the target is added to it as a meta refresh. A form's POST
//     is dropped.
//   - A page that moves to another folder with pushState gets a base element, so that its links resolve
//     as they did in the browser.
//   - Dialogs, popups and downloads are dismissed or blocked.
//   - A page is tried twice in all if it crashes its tab, and three times if it crashes the browser.
//     Then it fails with ErrBadResponse.
//   - After an endless script, or with a DOM over MaxBody, links come from the HTML as it was served.
//     After a request that never ends, or too many, the DOM so far is kept.
//
// # A page's requests
//
// Each is sent once, unless a limiter refuses a GET or the crawl has to sign in again for it.
// A host out of scope gets one at a time, and its robots.txt is not
// read. Scripts and sheets are kept for an hour, within 64 MiB, unless they say no-store. A layer added
// with Crawler.Wrap sees these requests, and [crawler.PageOf] is nil for them.
//
//   - A request gets the crawl's cookies and secrets only if it goes to the page's own origin, or if a
//     browser would send it the page's SameSite=Strict cookies. No other request can change the crawl's
//     cookies.
//   - A page or frame that is not on a seed's host cannot have secret headers sent for it.
//   - A script's own cookies last for its page, and never replace one of the crawl's.
//   - A script sees the cookies that the site has set without HttpOnly, so that it can copy a CSRF
//     token into a header. It cannot see one that is only in the user's cookie file.
//
// # The browser
//
// It is driven over a pipe, so it opens no debugging port. Its resolver fails every name and address,
// and WebRTC may not use UDP. The profile is a temporary folder. On Linux and macOS a small sh process
// kills the browser and removes the folder when the program ends, even by kill -9. On Windows the
// browser exits when its pipe breaks, but a killed program leaves crawl-browser-* in the temporary
// folder.
package render
