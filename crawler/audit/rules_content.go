package audit

import (
	"fmt"

	"golang.org/x/text/width"

	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/display"
)

const (
	shortestTitle, longestTitle             = 10, 60
	shortestDescription, longestDescription = 50, 160
	fewestWords                             = 200
)

var contentRules = []Rule{{
	Name: "title_missing", Title: "Pages with no title", Severity: Error,
	Why: "The title is the page's name in search results, tabs and bookmarks.",
	Fix: "Add a <title> that says what this page is about.",
	Content: func(p *Page, report Report) {
		if p.Title == "" {
			report.Say("The page has no title.")
		}
	},
}, {
	Name: "title_duplicate", Title: "Duplicate titles", Severity: Warning, OncePerPage: true,
	Why: "Pages with one title cannot be told apart in search results.",
	Fix: "Give each its own title or, if they are one page, name one as canonical.",
	Summary: func(s *Site, p *Summary, report Report) {
		s.reportGroup(s.titles, p, p.Title, "the same title", report)
	},
}, {
	Name: "description_missing", Title: "Pages with no description", Severity: Warning,
	Why: "Search engines and link previews then pick some text from the page themselves.",
	Fix: `Add <meta name="description"> with a sentence or two about this page.`,
	Content: func(p *Page, report Report) {
		if p.Description == "" {
			report.Say("The page has no description.")
		}
	},
}, {
	Name: "description_duplicate", Title: "Duplicate descriptions", Severity: Warning, OncePerPage: true,
	Why: "A description that many pages share says nothing about any of them.",
	Fix: "Write one for each page, in place of the site's default.",
	Summary: func(s *Site, p *Summary, report Report) {
		s.reportGroup(s.descriptions, p, p.Description, "the same description", report)
	},
}, {
	Name: "h1_missing", Title: "Pages with no main heading", Severity: Warning,
	Why: "Screen readers and search engines take the h1 for the page's subject.",
	Fix: "Make the page's main heading an <h1>.",
	Content: func(p *Page, report Report) {
		if p.markup.h1s == 0 && !p.continuesList() {
			report.Say("The page has no h1 heading.")
		}
	},
}, {
	Name: "duplicate_content", Title: "Duplicate pages", Severity: Warning, OncePerPage: true,
	Why: "Search engines list only one of several pages with the same text, and may not pick the one that you would.",
	Fix: "Redirect the copies to one page, or name it as their canonical.",
	Summary: func(s *Site, p *Summary, report Report) {
		s.reportGroup(s.copies, p, "", "the same text", report)
	},
}, {
	Name: "near_duplicate", Title: "Nearly duplicate pages", Severity: Warning, OncePerPage: true,
	Why: "Pages that share about nine tenths of their text compete with each other in search.",
	Fix: "Merge them, name one as canonical, or say more about what sets each apart.",
	Summary: func(s *Site, p *Summary, report Report) {
		if other := s.similar[p.ID]; other != 0 {
			report(Finding{URL: s.Target(other).URL, Message: "The page has nearly the same text as another."})
		}
	},
}, {
	Name: "title_long", Title: "Long titles", Severity: Notice,
	Why:     "Search results cut a title off at about 60 characters.",
	Fix:     "Shorten it, or put the words that matter first.",
	Content: func(p *Page, report Report) { reportLong("title", p.Title, longestTitle, report) },
}, {
	Name: "title_short", Title: "Short titles", Severity: Notice,
	Why:     "A title of under 10 characters seldom says what the page offers.",
	Fix:     "Add the subject, and the site's name.",
	Content: func(p *Page, report Report) { reportShort("title", p.Title, shortestTitle, report) },
}, {
	Name: "description_long", Title: "Long descriptions", Severity: Notice,
	Why:     "Search results cut a description off at about 160 characters.",
	Fix:     "Shorten it.",
	Content: func(p *Page, report Report) { reportLong("description", p.Description, longestDescription, report) },
}, {
	Name: "description_short", Title: "Short descriptions", Severity: Notice,
	Why:     "Search engines tend to replace a description of under 50 characters.",
	Fix:     "Say in a full sentence what the reader will find.",
	Content: func(p *Page, report Report) { reportShort("description", p.Description, shortestDescription, report) },
}, {
	Name: "h1_multiple", Title: "Pages with several main headings", Severity: Notice,
	Why: "It is then unclear which names the page.",
	Fix: "Keep one <h1>, and make the others <h2>.",
	Content: func(p *Page, report Report) {
		if p.markup.h1s > 1 {
			report.Say("The page has %d h1 headings.", p.markup.h1s)
		}
	},
}, {
	Name: "heading_order", Title: "Headings that skip a level", Severity: Notice,
	Why: "People who move through a page by its headings take a gap for something that they have missed.",
	Fix: "Go down one level at a time, and set sizes with CSS.",
	Content: func(p *Page, report Report) {
		headings := p.markup.headings
		for i := 1; i < len(headings); i++ {
			if before, h := headings[i-1], headings[i]; h.Data[1] > before.Data[1]+1 {
				report(Finding{Text: textOf(h), Message: "An " + h.Data + " follows an " + before.Data + "."})
				return
			}
		}
	},
}, {
	Name: "thin_page", Title: "Pages with little text", Severity: Notice,
	Why: "A page of under 200 words gives search engines little to match.",
	Fix: "Say more, or merge it into another page. Some pages are rightly short.",
	Content: func(p *Page, report Report) {
		if p.Words < fewestWords {
			report.Say("The page has %s.", display.Plural(int64(p.Words), "word"))
		}
	},
}}

// reportGroup gives every page of a group the same URL, so that they show as one cause.
func (s *Site) reportGroup(groups map[check.ID]*group, p *Summary, text, what string, report Report) {
	if g := groups[p.ID]; g != nil {
		first, other := s.Target(g.first).URL, s.Target(g.second).URL
		if p.ID != g.first {
			other = first
		}
		report(Finding{Text: text, URL: first, Message: fmt.Sprintf("%s pages have %s. Another is %s.", display.Count(int64(g.size)), what, other)})
	}
}

func reportLong(what, text string, limit int, report Report) {
	if n := columns(text); n > limit {
		report(Finding{Text: text, Message: fmt.Sprintf("The %s is %d characters wide, over %d.", what, n, limit)})
	}
}

func reportShort(what, text string, limit int, report Report) {
	if n := columns(text); n > 0 && n < limit {
		report(Finding{Text: text, Message: fmt.Sprintf("The %s is %s wide, under %d.", what, display.Plural(int64(n), "character"), limit)})
	}
}

// columns counts an East Asian character twice, since it takes twice the room and says as much.
func columns(text string) (n int) {
	for _, c := range text {
		if n++; c > 0xff && width.LookupRune(c).Kind() == width.EastAsianWide {
			n++
		}
	}
	return n
}
