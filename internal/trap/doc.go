// Package trap finds the URLs that a site makes up without end, by what their pages yield.
//
// A family is the URLs of one host that share their first folder, and either all have a query
// or none. A page is stale if it brings no text, image or link that the host has not shown before.
// A family's URLs fall into classes, by whether a stale page led to them and by whether they hold
// a word or number that no earlier URL did. A class is a trap once several hundred of its pages in
// a row are stale and yet lead to new URLs. A URL with a new word is never one unless a stale page led to it.
//
// A crawl may look past nofollow, where sites keep their sign-in forms, filters and tools. What lies behind
// such a fence is one class, which is a trap once over four in five of its pages are stale, for several hundred pages.
//
// Text is read from a sample of a host's pages, until one of those puts its family under watch.
//
// # Invariants
//
//   - URLs alone never prove a trap.
//   - A [Detector]'s size is bounded, and all of it is stored. Shown the same pages in the same
//     order it gives the same verdicts, however often it was saved and loaded in between.
package trap
