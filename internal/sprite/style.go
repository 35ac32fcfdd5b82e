package sprite

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

// A rule styles classes. Drawing programs write no other kind, and another could restyle the page.
type rule struct {
	classes      []string
	declarations string
}

var (
	comment       = regexp.MustCompile(`(?s)/\*.*?\*/`)
	ruleSet       = regexp.MustCompile(`([^{}]*)\{((?:[^{}]|\{[^{}]*\})*)\}`)
	classSelector = regexp.MustCompile(`^\s*\.([\w-]+)\s*$`)
)

func (s *Sheet) addRules(style string) {
	for _, set := range ruleSet.FindAllStringSubmatch(comment.ReplaceAllString(style, ""), -1) {
		var classes []string
		for selector := range strings.SplitSeq(set[1], ",") {
			if class := classSelector.FindStringSubmatch(selector); class != nil {
				classes, s.rulesFor[class[1]] = append(classes, class[1]), append(s.rulesFor[class[1]], len(s.rules))
			}
		}
		if classes != nil {
			s.rules = append(s.rules, rule{classes, set[2]})
		}
	}
}

func (e *excerpt) writeStyle(out *strings.Builder) {
	var style strings.Builder
	var used []int
	for class := range e.classes {
		used = append(used, e.sheet.rulesFor[class]...)
	}
	slices.Sort(used)
	for _, i := range slices.Compact(used) {
		r := e.sheet.rules[i]
		fmt.Fprintf(&style, ".%s{%s}", e.prefix+strings.Join(r.classes, ",."+e.prefix), e.renameURLs(r.declarations))
	}
	if style.Len() > 0 {
		out.WriteString("<style>" + html.EscapeString(style.String()) + "</style>")
	}
}
