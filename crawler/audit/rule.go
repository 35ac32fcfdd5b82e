package audit

import (
	"fmt"
	"slices"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
)

// A Severity says how much a finding matters.
type Severity = check.Severity

// The severities, worst first.
const (
	Error            = check.Error
	Warning          = check.Warning
	Notice  Severity = "notice"
)

// Severities returns them all, worst first.
func Severities() []Severity { return []Severity{Error, Warning, Notice} }

func rank(s Severity) int { return slices.Index(Severities(), s) }

// A Rule is one kind of fault. It needs at least one test.
type Rule struct {
	// Name is what findings and --skip call it, and Title heads its findings.
	Name, Title string
	Severity    Severity
	// Why says why it matters, and Fix how to fix it.
	Why, Fix string
	// OncePerPage says that a finding's URL is only an example, which a baseline must not compare.
	OncePerPage bool

	// Page tests each HTML page of the site that answered 200, and Content only those
	// that may be indexed. They run during the crawl, concurrently with themselves.
	Page, Content func(*Page, Report)

	// These run after the crawl, one at a time. Link tests each link that is at fault or
	// redirects, Summary each page that Page has seen, and Site the site as a whole.
	Link    func(*Site, *check.Link, Report)
	Summary func(*Site, *Summary, Report)
	Site    func(*Site, Report)
}

// A Report takes a finding of the rule that is being tested. It fills in the rule, its severity, and
// the page or link that is being tested, unless the finding has them. It copies the finding's strings.
type Report func(Finding)

// Say reports a finding that has only a message.
func (r Report) Say(format string, args ...any) { r(Finding{Message: fmt.Sprintf(format, args...)}) }

// A Finding is one fault on one page. Its JSON form is a stored format: fields may be added, never changed.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Page is the page to edit, and File its path if the site is a local folder.
	Page string `json:"page"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Text is the words of the link or element, and URL the other URL concerned.
	Text    string `json:"text,omitempty"`
	URL     string `json:"url,omitempty"`
	Message string `json:"message"`

	// These are as in a check, for a link.
	FinalURL  string            `json:"final_url,omitempty"`
	Status    int               `json:"status,omitempty"`
	ErrorKind crawler.ErrorKind `json:"error_kind,omitempty"`
}

// Rules returns the standard rules, worst first.
func Rules() []Rule {
	rules := slices.Concat(linkRules, indexingRules, hreflangRules, contentRules, markupRules, serverRules)
	slices.SortStableFunc(rules, worstFirst)
	return rules
}

func worstFirst(a, b Rule) int { return rank(a.Severity) - rank(b.Severity) }

func validate(rules []Rule) error {
	for i, r := range rules {
		switch {
		case r.Name == "" || slices.ContainsFunc(rules[:i], func(other Rule) bool { return other.Name == r.Name }):
			return fmt.Errorf("audit: each rule needs a name of its own, and %q is not one", r.Name)
		case rank(r.Severity) < 0:
			return fmt.Errorf("audit: the severity of %s must be error, warning or notice", r.Name)
		case r.Page == nil && r.Content == nil && r.Link == nil && r.Summary == nil && r.Site == nil:
			return fmt.Errorf("audit: %s has no test", r.Name)
		}
	}
	return nil
}
