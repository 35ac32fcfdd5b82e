// Package chromium runs a headless Chromium that has no network, and speaks the
// DevTools protocol to it over a pipe.
//
// A pipe, unlike a debugging port, is closed to other users of the machine, and
// Chromium exits when it breaks. The protocol's types are chromedp's. Its client
// is not used, since it cannot address the sessions that Chromium attaches by
// itself, and those are the only way to a frame before the frame's first request.
package chromium
