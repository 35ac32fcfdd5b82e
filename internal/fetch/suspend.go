package fetch

import "time"

// Suspend stops the clock of a request that must wait before it is sent. It begins afresh on resume.
func (r *Response) Suspend() (resume func()) {
	r.deadline.timer.Stop()
	return func() {
		r.Began = time.Now()
		r.deadline.extend()
	}
}
