package audit

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
)

var hreflangRules = []Rule{{
	Name: "hreflang_invalid", Title: "Invalid hreflang codes", Severity: Error,
	Why: "Search engines ignore a version whose code they do not know.",
	Fix: "Use an ISO 639-1 language, then perhaps a script and an ISO 3166-1 region, as in en-GB or zh-Hant-TW; or x-default.",
	Site: func(s *Site, report Report) {
		for page, versions := range s.translations.all() {
			for _, v := range versions {
				if why := checkLanguage(v.code); why != "" {
					report(v.finding(s, page, fmt.Sprintf("The hreflang code %q is not valid: %s.", v.code, why)))
				} else if v.to == 0 {
					report(v.finding(s, page, "The hreflang link is not an http or https URL."))
				}
			}
		}
	},
}, {
	Name: "hreflang_broken", Title: "hreflang links that lead nowhere useful", Severity: Error,
	Why: "The other version fails, redirects or is noindex, so it cannot be offered to its readers.",
	Fix: "Name the version's final, indexable URL.",
	Site: func(s *Site, report Report) {
		for page, versions := range s.translations.all() {
			for _, v := range versions {
				if why, severity := s.unfit(v.to); why != "" && !v.repeated {
					f := v.finding(s, page, "The version for "+v.code+" "+why+".")
					f.Severity = severity
					report(f)
				}
			}
		}
	},
}, {
	Name: "hreflang_no_return", Title: "hreflang links that are not returned", Severity: Error,
	Why: "Search engines ignore a pair of versions that do not name each other.",
	Fix: "Give every version the same list, with itself and all the others.",
	Site: func(s *Site, report Report) {
		for page, versions := range s.translations.all() {
			for _, v := range versions {
				other := s.same(v.to)
				if !v.repeated && other != page && s.node(other).is(indexable) && !s.translations.names(other, page) {
					report(v.finding(s, page, "The version for "+v.code+" does not name this page in return."))
				}
			}
		}
	},
}, {
	Name: "hreflang_no_self", Title: "hreflang lists without the page itself", Severity: Warning,
	Why: "Each version must list itself too, or its own language is left unsaid.",
	Fix: "Add an hreflang link with the page's own code and URL.",
	Site: func(s *Site, report Report) {
		for page := range s.translations.all() {
			if !s.translations.names(page, page) {
				report(Finding{Page: s.Target(page).URL, Message: "The page lists other versions, but not itself."})
			}
		}
	},
}}

// checkLanguage returns why a code is not one that search engines take, or "".
func checkLanguage(code string) string {
	if strings.EqualFold(code, "x-default") {
		return ""
	}
	if strings.Contains(code, "_") {
		return "its parts are joined by a hyphen"
	}
	parts := strings.Split(code, "-")
	if _, err := language.ParseBase(parts[0]); err != nil || len(parts[0]) != 2 {
		return "it must start with a two-letter language"
	}
	if parts = parts[1:]; len(parts) > 0 {
		if _, err := language.ParseScript(parts[0]); err == nil {
			parts = parts[1:]
		}
	}
	if len(parts) == 0 {
		return ""
	}
	if strings.EqualFold(parts[0], "UK") {
		return "the United Kingdom is GB"
	}
	if region, err := language.ParseRegion(parts[0]); err != nil || len(parts) > 1 || len(parts[0]) != 2 || !region.IsCountry() {
		return "it must end with a two-letter country"
	}
	return ""
}
