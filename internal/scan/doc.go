// Package scan finds the links in HTML pages, style sheets, scripts and headers without building a DOM.
//
// A page goes through three layers. The tokenizer cuts it into tags by the HTML standard's
// rules, keeping only as much tree state as those rules need: which SVG and MathML elements
// are open. When only links to pages are wanted, the skimmer lets the tokenizer jump over the
// tags that cannot hold one. The Scanner turns attributes into links.
//
// Those layers read UTF-8 alone. A body in another encoding is converted first and the offsets
// are converted back, so a link's range always refers to the bytes that the caller gave.
// The body is never written to, and all work is linear in its length.
package scan
