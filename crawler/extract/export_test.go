package extract

import "time"

func (q *Query) SetMaxTime(d time.Duration) { q.maxTime = d }
