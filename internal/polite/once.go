package polite

import "slices"

// afterOnlyTry handles the failure of a request that must not be sent again. No probe could
// save it, so the host backs off only if the response does not look like the URL's own fault.
func (h *Host) afterOnlyTry(e *event) Step {
	if e.status == 0 || busy(e.status) || e.retryAfter > 0 {
		e.kind, e.final = hostFailed, true
	}
	h.observe(e)
	return NotRetried
}

// Sending notes, by its key, a request that must not be sent twice. The host's
// state says so from the next Save until the one that follows [Host.Settled].
func (h *Host) Sending(key uint64) { h.state.Sent, h.changed = append(h.state.Sent, key), true }

// Settled says that such a request's outcome is about to be committed.
func (h *Host) Settled(key uint64) { h.changed = removeOne(&h.state.Sent, key) || h.changed }

// SentEarlier reports, once, whether an earlier lease ended with such a request under way.
func (h *Host) SentEarlier(key uint64) bool { return removeOne(&h.sentEarlier, key) }

func removeOne(keys *[]uint64, key uint64) (found bool) {
	i := slices.Index(*keys, key)
	if i >= 0 {
		*keys = slices.Delete(*keys, i, i+1)
	}
	return i >= 0
}
