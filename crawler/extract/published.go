package extract

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

var dateMetas = []string{
	"article:published_time", "og:published_time", "citation_publication_date", "citation_date", "parsely-pub-date", "sailthru.date",
	"dcterms.issued", "dc.date.issued", "dcterms.created", "dcterms.date", "dc.date", "pubdate", "publishdate", "publish_date", "publish-date", "date",
}

func publishedOf(t *tags, all things) string {
	date := all.first(pageRank, func(one *thing) string { return isoDate(cmp.Or(one.Published.String(), one.Created.String())) })
	for _, name := range dateMetas {
		date = cmp.Or(date, isoDate(t.meta(name)))
	}
	return date
}

const months = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`

var (
	dateInPath = lazyRegexp(`/(?:19|20)\d\d/\d\d/\d\d/`)
	timestamp  = lazyRegexp(`^\d{4}-\d\d-\d\d[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(?:(Z|UTC)|([-+]\d\d):?(\d\d))?$`)
	// A date such as 03/04/2026 is not here, since it means two things.
	dateForms = []struct {
		pattern func() *regexp.Regexp
		layout  string
	}{
		{lazyRegexp(`\b(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?:\D|$)`), "2006 1 2"},
		{lazyRegexp(`^(\d{4})(\d\d)(\d\d)(?:T|$)`), "2006 1 2"},
		{lazyRegexp(`(?i)\b` + months + ` (\d\d?)(?:st|nd|rd|th)?,? (\d{4})\b`), "Jan 2 2006"},
		{lazyRegexp(`(?i)\b(\d\d?)(?:st|nd|rd|th|\.)?[ -]` + months + `,?[ -](\d{4})\b`), "2 Jan 2006"},
		{lazyRegexp(`\b(\d\d?)\.(\d\d?)\.(\d{4})\b`), "2 1 2006"},
	}
)

// isoDate returns the date in a text, or "".
func isoDate(text string) string {
	for _, form := range dateForms {
		if parts := form.pattern().FindStringSubmatch(text); parts != nil {
			// Software writes the year 1 or the first day of 1970 for a date that was never set.
			if day, err := time.Parse(form.layout, strings.Join(parts[1:], " ")); err == nil && day.Year() > 1 && day.Unix() != 0 {
				return day.Format(time.DateOnly) + timeOfDay(text)
			}
		}
	}
	return ""
}

func timeOfDay(text string) string {
	parts := timestamp().FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	clock := "T" + (parts[1] + ":00")[:len(time.TimeOnly)]
	switch {
	case parts[2] != "":
		return clock + "Z"
	case parts[3] != "":
		return clock + parts[3] + ":" + parts[4]
	}
	return clock
}
