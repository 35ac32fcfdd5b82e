package robots

import (
	"slices"
	"strings"
)

// A Fault is a line that crawlers may not understand.
type Fault struct {
	Line      int
	Text, Why string
}

// extensions are fields that some crawler reads, though RFC 9309 does not have them.
var extensions = []string{"crawl-delay", "host", "clean-param", "request-rate", "visit-time", "content-signal", "content-usage", "license", "schemamap"}

// Faults returns the lines of a robots.txt that are in error. An HTML page is no robots.txt, and has none.
func Faults(body []byte) (faults []Fault) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(wholeLines(body))
	if strings.HasPrefix(strings.TrimSpace(text), "<") {
		return nil
	}
	inGroup := false
	for i, line := range strings.Split(text, "\n") {
		content, _, _ := strings.Cut(line, "#")
		key, value := splitLine(line)
		var why string
		switch isRule := key == "allow" || key == "disallow"; {
		case strings.TrimSpace(content) == "":
		case !strings.Contains(content, ":"):
			why = "it has no colon"
		case key == "user-agent":
			inGroup = true
		case isRule && !inGroup:
			why = "no User-agent line comes before it"
		case isRule && value != "" && value[0] != '/' && value[0] != '*':
			why = "its path does not start with /"
		case key == "sitemap" && !strings.Contains(value, "://"):
			why = "a sitemap needs a whole URL"
		case !isRule && key != "sitemap" && !slices.Contains(extensions, key):
			why = "there is no such field"
		}
		if why != "" {
			faults = append(faults, Fault{i + 1, strings.TrimSpace(line), why})
		}
	}
	return faults
}
