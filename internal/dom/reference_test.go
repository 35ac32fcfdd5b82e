package dom

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// difference describes how a page's tree differs from that of html.Parse, or is "".
func difference(page []byte, scripting bool) string {
	want, wantErr := html.ParseWithOptions(bytes.NewReader(page), html.ParseOptionEnableScripting(scripting))
	got, err := Parse(page, Options{Scripting: scripting, Borrow: true})
	defer got.Release()
	switch {
	case wantErr != nil && err != nil:
		return ""
	case wantErr != nil || err != nil:
		return fmt.Sprintf("got error %v, want %v", err, wantErr)
	case equal(got.Root, want), equal(joinTexts(got.Root), joinTexts(want)):
		return ""
	}
	ours, theirs := outline(got.Root), outline(want)
	same := 0
	for same < min(len(ours), len(theirs)) && ours[same] == theirs[same] {
		same++
	}
	around := func(lines []string) string { return strings.Join(lines[max(same-4, 0):min(same+4, len(lines))], "\n") }
	return "got:\n" + around(ours) + "\nwant:\n" + around(theirs)
}

// equal compares every field, and checks the links of got.
func equal(got, want *html.Node) bool {
	if got.Type != want.Type || got.Data != want.Data || got.DataAtom != want.DataAtom || got.Namespace != want.Namespace ||
		!slices.Equal(got.Attr, want.Attr) {
		return false
	}
	var previous *html.Node
	g, w := got.FirstChild, want.FirstChild
	for ; g != nil && w != nil; previous, g, w = g, g.NextSibling, w.NextSibling {
		if g.Parent != got || g.PrevSibling != previous || !equal(g, w) {
			return false
		}
	}
	return g == nil && w == nil && got.LastChild == previous
}

// joinTexts mends what html.Parse leaves in a template: text that a table fosters there stays in pieces.
func joinTexts(root *html.Node) *html.Node {
	for n := range root.Descendants() {
		for n.Type == html.TextNode && n.Parent.DataAtom == atom.Template && n.NextSibling != nil && n.NextSibling.Type == html.TextNode {
			n.Data += n.NextSibling.Data
			n.Parent.RemoveChild(n.NextSibling)
		}
	}
	return root
}

// departures match the markup on which html.Parse may depart from the standard, and this package does not follow it.
var departures = regexp.MustCompile(`(?is)` + strings.Join([]string{
	`<(svg|math).*<template`,
	`<(svg|math).*<(rb|rp|rt|rtc|option|optgroup).*</form`,
	`<script.*<!--.*<[^a-z/].*<script`,
	`"-/w3[cd]/dtd`,
	`<caption.*<th[\s/>]`,
}, "|"))

func departs(page []byte) bool { return departures.Match(page) }

func outline(root *html.Node) (lines []string) {
	for n := range root.Descendants() {
		indent := strings.Repeat(" ", len(slices.Collect(n.Ancestors())))
		lines = append(lines, fmt.Sprintf("%s%v %s %q (%s) %q", indent, n.Type, n.Namespace, n.Data, n.DataAtom, n.Attr))
	}
	return lines
}
