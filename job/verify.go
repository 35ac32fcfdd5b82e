package job

import "errors"

// Verify returns a [UsageError] if an option is out of range or malformed. It opens nothing, and
// leaves the seeds and the Task to [Run]. A service can call it at its start, before its first crawl.
func (s *Spec) Verify() error {
	j := &job{spec: s}
	if err := errors.Join(applyTags(s, &j.settings), setAccess(j)); err != nil {
		return UsageError{err}
	}
	return nil
}
