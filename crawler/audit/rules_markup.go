package audit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/crawl/crawl/crawler"
)

var markupRules = []Rule{{
	Name: "mixed_content", Title: "Insecure content on secure pages", Severity: Error,
	Why: "Browsers block or rewrite what an https page loads over http.",
	Fix: "Load it over https.",
	Page: func(p *Page, report Report) {
		policies := strings.Join(p.Header["Content-Security-Policy"], ";") + p.markup.policy
		if !strings.HasPrefix(p.URL, "https:") || strings.Contains(policies, "upgrade-insecure-requests") {
			return
		}
		for i := range p.links {
			if link := &p.links[i]; strings.HasPrefix(link.URL, "http:") && p.loads(link) {
				report(Finding{Line: link.Line, URL: link.URL, Message: "The https page loads this over http."})
			}
		}
	},
}, {
	Name: "image_alt_missing", Title: "Images with no alt text", Severity: Warning,
	Why: "Screen readers read out the file's name instead, and image search has nothing to go by.",
	Fix: `Describe the image in alt, or write alt="" if it is only decoration.`,
	Content: func(p *Page, report Report) {
		p.reportEach(p.markup.images, lacksAlt, "The image has no alt attribute.", report)
	},
}, {
	Name: "link_text_missing", Title: "Links with no text", Severity: Warning,
	Why: "Neither a screen reader nor a search engine can tell where the link leads.",
	Fix: "Give it text, an aria-label, or an image with alt text.",
	Content: func(p *Page, report Report) {
		p.reportEach(p.markup.anchors, lacksText, "The link has no text or label.", report)
	},
}, {
	Name: "json_ld_invalid", Title: "Invalid structured data", Severity: Warning,
	Why: "Search engines drop a JSON-LD block that does not parse, and the rich result with it.",
	Fix: "Make it valid JSON. The usual causes are a trailing comma and an unescaped quote.",
	Content: func(p *Page, report Report) {
		for _, script := range p.markup.jsonLD {
			data := unwrapScript(script.FirstChild.Data)
			if err := json.Unmarshal([]byte(data), new(json.RawMessage)); err != nil && data != "" {
				report(Finding{Text: collapse(data), Message: fmt.Sprintf("The JSON-LD does not parse: %s.", err)})
			}
		}
	},
}, {
	Name: "lang_missing", Title: "Pages with no language", Severity: Warning,
	Why: "Screen readers and translators must guess the language.",
	Fix: `Name it, as in <html lang="en">.`,
	Content: func(p *Page, report Report) {
		if !p.markup.hasLang {
			report.Say("The html element has no lang attribute.")
		}
	},
}, {
	Name: "viewport_missing", Title: "Pages with no viewport", Severity: Warning,
	Why: "Phones show the page as a shrunken desktop screen.",
	Fix: `Add <meta name="viewport" content="width=device-width, initial-scale=1">.`,
	Content: func(p *Page, report Report) {
		if !p.markup.hasViewport {
			report.Say("The page has no viewport tag.")
		}
	},
}, {
	Name: "image_size_missing", Title: "Images with no stated size", Severity: Notice,
	Why: "The page jumps as each such image arrives.",
	Fix: "Give the image width and height attributes.",
	Content: func(p *Page, report Report) {
		p.reportEach(p.markup.images, lacksSize, "The image has no width and height.", report)
	},
}, {
	Name: "open_graph_missing", Title: "Pages with no Open Graph tags", Severity: Notice,
	Why: "A link to the page gets a bare preview in chats and social networks.",
	Fix: "Add og:title, og:description and og:image.",
	Content: func(p *Page, report Report) {
		if !p.markup.hasOpenGraph {
			report.Say("The page has no Open Graph tags.")
		}
	},
}, {
	Name: "duplicate_id", Title: "Duplicate ids", Severity: Notice,
	Why: "Links, labels and scripts find only the first element with an id.",
	Fix: "Give each element an id of its own.",
	Content: func(p *Page, report Report) {
		seen := make(map[string]bool, len(p.markup.ids))
		for _, id := range p.markup.ids {
			if seen[id] {
				report(Finding{Text: id, Message: fmt.Sprintf("More than one element has the id %.100q.", id)})
				return
			}
			seen[id] = true
		}
	},
}}

// loads reports whether a browser fetches a link in order to show the page.
func (p *Page) loads(link *crawler.Link) bool {
	switch link.Tag {
	case "iframe", "frame":
		return true
	case "link":
		rel := p.LinkAttr(*link, "rel")
		return hasWord(rel, "stylesheet") || hasWord(rel, "icon") || hasWord(rel, "preload") || hasWord(rel, "modulepreload")
	}
	return link.Kind == crawler.KindAsset && link.Tag != "meta" && link.Tag != "a"
}

func (p *Page) reportEach(elements []*html.Node, faulty func(*html.Node) bool, message string, report Report) {
	for _, n := range elements {
		if faulty(n) && !isHidden(n) {
			f := p.At(n)
			f.Message = message
			report(f)
		}
	}
}

func lacksAlt(img *html.Node) bool {
	role := attr(img, "role")
	return !hasAttr(img, "alt") && !isLabelled(img) && role != "presentation" && role != "none"
}

func lacksSize(img *html.Node) bool {
	style := attr(img, "style")
	states := func(side string) bool { return hasAttr(img, side) || strings.Contains(style, side) }
	return (!states("width") || !states("height")) && !strings.Contains(style, "aspect-ratio")
}

// lacksText passes over a link within the page, such as a generator puts beside each heading or line of code.
func lacksText(a *html.Node) bool {
	return !hasName(a) && !strings.HasPrefix(attr(a, "href"), "#")
}

// hasName reports whether an element gives a reader any words. An image with no alt has its own rule.
func hasName(n *html.Node) bool {
	if n.Type == html.TextNode {
		return strings.TrimSpace(n.Data) != ""
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if hasName(child) {
			return true
		}
	}
	return isLabelled(n) || attr(n, "alt") != "" || n.Data == "img" && lacksAlt(n)
}

func isLabelled(n *html.Node) bool {
	return attr(n, "aria-label") != "" || attr(n, "aria-labelledby") != "" || attr(n, "title") != ""
}

func isHidden(n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		style := strings.ReplaceAll(attr(n, "style"), " ", "")
		if n.Data == "noscript" || hasAttr(n, "hidden") || attr(n, "aria-hidden") == "true" || strings.Contains(style, "display:none") {
			return true
		}
	}
	return false
}

// unwrapScript removes the guards that were once put around scripts, which search engines forgive.
func unwrapScript(script string) string {
	for guards := range slices.Chunk([]string{"<!--", "-->", "/*<![CDATA[*/", "/*]]>*/", "//<![CDATA[", "//]]>", "<![CDATA[", "]]>"}, 2) {
		script = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(script), guards[0]), guards[1])
	}
	return strings.TrimSpace(script)
}
