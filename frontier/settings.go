package frontier

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A SettingError refuses a run that would change the meaning of a stored crawl.
type SettingError struct {
	Name, Stored, Given string
	// Others names any further settings that differ.
	Others []string
}

func (e *SettingError) Error() string {
	others := ""
	if len(e.Others) > 0 {
		others = " (also changed: " + strings.Join(e.Others, ", ") + ")"
	}
	return fmt.Sprintf("this crawl's setting %q was %s and is now %s%s: use the first settings, or start afresh",
		e.Name, describe(e.Stored), describe(e.Given), others)
}

func describe(value string) string {
	if value == "" {
		return "unset"
	}
	return fmt.Sprintf("%q", value)
}

// CheckSettings returns a [SettingError] if any setting differs.
// A missing setting equals an empty one, so that new ones can be introduced.
func CheckSettings(stored, given map[string]string) error {
	names := slices.AppendSeq(slices.Collect(maps.Keys(stored)), maps.Keys(given))
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return stored[name] == given[name] })
	if len(names) == 0 {
		return nil
	}
	return &SettingError{Name: names[0], Stored: stored[names[0]], Given: given[names[0]], Others: names[1:]}
}
