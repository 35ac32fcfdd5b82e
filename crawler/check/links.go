package check

import (
	"errors"
	"strings"

	"github.com/crawl/crawl/crawler"
)

// hiddenMail is where Cloudflare points a mail link, until its script has turned it back.
const hiddenMail = "/cdn-cgi/l/email-protection"

// isChecked reports whether a browser would request a link's URL.
func isChecked(link *crawler.Link) bool {
	return (!errors.Is(link.Err, crawler.ErrNotHTTP) || writtenFault(link) != nil) && !strings.HasSuffix(link.URL, hiddenMail)
}

// lacksRelation spots a link element that means nothing to a browser, such as <link rev=made>.
func lacksRelation(v *Visit, link *crawler.SurveyedLink) bool {
	if link.Tag != "link" || link.Kind == crawler.KindAsset {
		return false
	}
	return v.LinkAttr(v.survey.Locate(link), "rel") == ""
}

// refreshOf returns the link by which a page sends its reader on to another, or nil.
func refreshOf(p *crawler.Page, survey *crawler.Survey) *crawler.Link {
	for i := range survey.Links {
		if !survey.Links[i].Refresh {
			continue
		}
		if link := survey.Resolve(&survey.Links[i]); link.Err == nil && link.URL != p.URL {
			return &link
		}
	}
	return nil
}

// targetOf numbers a link's URL, or returns zero if it is not checked. Only the first link to a URL is resolved, as a rule.
// written is the link's URL, unless that is its target's.
func (c *Checker) targetOf(survey *crawler.Survey, surveyed *crawler.SurveyedLink) (id ID, written string) {
	if id = c.targets.ids[surveyed.Key]; id != 0 && c.targets.at(id).plain {
		return id, ""
	}
	link := survey.Resolve(surveyed)
	if !isChecked(&link) {
		return 0, ""
	}
	id = c.targets.id(link.Queued)
	t := c.targets.at(id)
	if t.content == unknown { // one that is at fault whatever a server says has its outcome at once
		if t.fault = writtenFault(&link); t.fault == nil && c.options.Folder.cannotReach(link.URL) {
			t.fault = leavesFolder
		}
		if t.fault != nil {
			t.content = unread
		}
	}
	if link.URL != t.url {
		return id, link.URL
	}
	t.plain = t.plain || surveyed.Key != 0
	return id, ""
}
