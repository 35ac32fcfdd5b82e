package frontier

import (
	"fmt"
	"maps"
	"slices"
)

// A SettingError refuses a run that would change the meaning of a stored crawl.
type SettingError struct {
	Name, Stored, Given string
}

func (e *SettingError) Error() string {
	return fmt.Sprintf("this crawl was started with %s %s and cannot go on with %s: use the first setting, or start afresh",
		e.Name, describe(e.Stored), describe(e.Given))
}

func describe(value string) string {
	if value == "" {
		return "unset"
	}
	return fmt.Sprintf("%q", value)
}

// CheckSettings returns a [SettingError] for the first setting that differs.
// A missing setting equals an empty one, so that new ones can be introduced.
func CheckSettings(stored, given map[string]string) error {
	names := slices.AppendSeq(slices.Collect(maps.Keys(stored)), maps.Keys(given))
	slices.Sort(names)
	for _, name := range names {
		if stored[name] != given[name] {
			return &SettingError{Name: name, Stored: stored[name], Given: given[name]}
		}
	}
	return nil
}
