package job

import "errors"

// Verify returns a [UsageError] if an option is out of range or malformed. It opens nothing, and
// leaves the seeds and the Task to [Run]. A service can call it at its start, before its first crawl.
func (s *Spec) Verify() error {
	if err := applyOptions(&job{spec: s}); err != nil {
		return UsageError{err}
	}
	return nil
}

// applyOptions sets what needs no file and no network.
func applyOptions(j *job) error {
	return errors.Join(applyTags(j.spec, &j.settings), setAccess(j), setHosts(j))
}
