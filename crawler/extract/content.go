package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/content"
	"github.com/crawl/crawl/internal/selector"
)

// Content is what a reader came to a page for: its heading and main text, without menus and footers.
// It is valid as long as the page's document is.
type Content struct {
	page *crawler.Page
	main content.Page
}

// ContentOf finds a page's content, with a small learned model. It fails as [crawler.Page.Document] does.
func ContentOf(p *crawler.Page) (*Content, error) { return ContentRules{}.ContentOf(p) }

// ContentRules overrule the choice of a page's content. The zero value overrules
// nothing. They may be used concurrently.
type ContentRules struct{ rules content.Rules }

// CompileContent makes rules from CSS selectors. Whatever matches one of keep is
// the content, whole, and a page with no such match is judged as usual. Whatever
// matches one of drop is left out in either case.
func CompileContent(keep, drop []string) (r ContentRules, err error) {
	if r.rules.Keep, err = matchAny(keep); err != nil {
		return r, err
	}
	r.rules.Drop, err = matchAny(drop)
	return r, err
}

// matchAny returns nil if there are no selectors.
func matchAny(selectors []string) (func(*html.Node) bool, error) {
	if len(selectors) == 0 {
		return nil, nil
	}
	for _, css := range selectors { // alone first, so that an error names the one at fault
		if _, err := selector.CompileCSS(css); err != nil {
			return nil, err
		}
	}
	group, err := selector.CompileCSS(strings.Join(selectors, ","))
	if err != nil {
		return nil, err
	}
	return group.Match, nil
}

// ContentOf is like the function [ContentOf], under these rules.
func (r ContentRules) ContentOf(p *crawler.Page) (*Content, error) {
	doc, err := p.Document()
	if err != nil {
		return nil, err
	}
	return &Content{p, content.Page{Document: doc.Nodes[0], Title: p.Title, Rules: r.rules, MaxBytes: len(p.Body) + len(p.Body)/4}}, nil
}

// Text returns the content with a blank line between blocks, and tabs between a
// table's cells. A result of more than 40 MiB, and more than a quarter larger than
// the page, is an error and the page's Err.
func (c *Content) Text() (string, error) { return c.checked(c.main.Text()) }

// Markdown returns the content as CommonMark with GitHub's tables. Links are
// absolute, and code blocks keep their text and language. It fails as Text does.
func (c *Content) Markdown() (string, error) { return c.checked(c.main.Markdown(c.resolve)) }

// TextAndMarkdown returns both forms for little more than the cost of one. A form that fails is empty.
func (c *Content) TextAndMarkdown() (text, markdown string, err error) {
	choice := c.main.Choose()
	defer choice.Release()
	text, textErr := c.checked(choice.Text())
	markdown, err = c.checked(choice.Markdown(c.resolve))
	return text, markdown, cmp.Or(err, textErr)
}

func (c *Content) checked(text string, err error) (string, error) {
	if err != nil {
		return "", tooLarge(c.page, err)
	}
	return text, nil
}

// resolve drops javascript: and data: links, which are a hazard or a burden in a document.
func (c *Content) resolve(link string) string {
	if url, err := c.page.Resolve(link); err == nil {
		return url
	}
	link = strings.TrimSpace(link)
	switch scheme, _, ok := strings.Cut(link, ":"); strings.ToLower(scheme) {
	case "mailto", "tel", "ftp":
		if ok {
			return link
		}
	}
	return ""
}
