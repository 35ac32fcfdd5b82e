// Package dom builds the tree of an HTML page, by the WHATWG standard's rules for parsing.
//
// The tree is made of ordinary [html.Node] values, and equals the one that [html.Parse] gives.
// It is faster to make because nodes and attributes come from slabs, and strings point into the
// page wherever nothing has to be decoded. A borrowed tree also gives its slabs back for the next.
//
// The tokenizer cuts the page into tokens, with the pieces that it shares with package scan. The
// builder hands each to its current insertion mode; the files follow the standard's sections, and
// the names its terms. Scripts never run, so nothing is written into the page while it is read.
//
// Every node, attribute and search is counted against a budget, so no page can take more than a
// fixed amount of memory, or more time than its length accounts for.
package dom
