package report

import "iter"

// A Rule is one kind of fault that an audit looks for.
type Rule struct {
	// Name is what findings refer to, such as "title_missing".
	Name string
	// Title heads the rule's findings, such as "Pages with no title". By default it is made from Name.
	Title string
	// Severity is "error", "warning" or "notice".
	Severity string
	// Why says why it matters, and Fix how to fix it.
	Why, Fix string
}

// A Finding is one fault on one page. The findings of a rule that share a URL
// have one cause, and so do those that have no URL and share a Detail.
type Finding struct {
	// Rule is the name of a rule.
	Rule string
	// Severity is the rule's, if it is empty.
	Severity string
	// Page is the URL of the page to edit, and File its file if the site is a folder.
	Page, File string
	Line       int
	// URL is the other URL concerned, if there is one.
	URL string
	// Text is the words of the link or element.
	Text string
	// Detail says what is wrong.
	Detail string
}

// An Audit is what makes a report an audit's. Its findings stand in place of those that the report draws from records.
type Audit struct {
	// Rules are those that were applied, whether or not they found anything.
	Rules []Rule
	// Findings yields each finding once.
	Findings iter.Seq[Finding]
	// Partial says that the crawl did not reach the whole site. An audit's records need no finished mark.
	Partial bool
	// Notes are sentences to show under the heading, such as what was not checked.
	Notes []string
}
