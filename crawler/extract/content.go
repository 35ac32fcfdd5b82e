package extract

import (
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/content"
)

// Content is what a reader came to a page for: its heading and main text, without menus and footers.
type Content struct {
	page *crawler.Page
	main content.Main
}

// ContentOf finds a page's content. It trusts the page's own main or article
// element, and otherwise asks readability. It fails as [crawler.Page.Document] does.
func ContentOf(p *crawler.Page) (*Content, error) {
	doc, err := p.Document()
	if err != nil {
		return nil, err
	}
	return &Content{p, content.Find(doc.Nodes[0], p.Title)}, nil
}

// Text returns the content with a blank line between blocks, and tabs between a
// table's cells. A result of more than 128 MiB is an error, and the page's Err.
func (c *Content) Text() (string, error) { return c.checked(c.main.Text()) }

// Markdown returns the content as CommonMark with GitHub's tables. Links are
// absolute, and code blocks keep their text and language. It fails as Text does.
func (c *Content) Markdown() (string, error) { return c.checked(c.main.Markdown(c.resolve)) }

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
