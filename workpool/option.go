package workpool

import (
	"context"
	"fmt"
	"time"
)

// Level is a task's priority. The zero value is Normal.
type Level int8

// The priorities. A running task is never interrupted for a higher one.
const (
	Lowest Level = iota - 2
	Low
	Normal
	High
	Highest

	levels = int(Highest-Lowest) + 1
)

// Option adjusts one task. It is a plain value and may be reused. Of two
// options of one kind, the later counts.
type Option struct {
	kind    optionKind
	level   Level
	timeout time.Duration
	onDone  func(State, error)
	values  context.Context
}

type optionKind uint8

const (
	priorityOption optionKind = iota + 1
	timeoutOption
	onDoneOption
	valuesOption
)

// Priority runs the task before all runnable tasks of a lower level, in any group.
func Priority(level Level) Option { return Option{kind: priorityOption, level: level} }

// Timeout cancels the task, queued or running, d after it was submitted, with
// context.DeadlineExceeded. Zero means no timeout.
func Timeout(d time.Duration) Option { return Option{kind: timeoutOption, timeout: d} }

// OnDone calls fn exactly once with the task's outcome, also if the task is
// cancelled, dropped at Close or refused, and never while the task is running.
// For a refused task it runs on the submitter's goroutine. It should be brief:
// the callbacks of dropped tasks run one after another. A panic in fn is logged.
func OnDone(fn func(State, error)) Option { return Option{kind: onDoneOption, onDone: fn} }

// Values gives the task the values of ctx, ahead of its group's, but neither
// its deadline nor its cancellation.
func Values(ctx context.Context) Option { return Option{kind: valuesOption, values: ctx} }

// merge folds opts into o.
func (o *Option) merge(opts []Option) {
	for i := range opts {
		switch opt := &opts[i]; opt.kind {
		case priorityOption:
			o.level = opt.level
		case timeoutOption:
			o.timeout = opt.timeout
		case onDoneOption:
			o.onDone = opt.onDone
		case valuesOption:
			o.values = opt.values
		}
	}
}

func (l Level) outOfRange() error {
	return fmt.Errorf("workpool: priority %d is not between Lowest (%d) and Highest (%d)", l, Lowest, Highest)
}

// rank orders levels for scheduling: 0 goes first.
func (l Level) rank() uint64 { return uint64(Highest - l) }

func mustNotBeNegative[N int | time.Duration](name string, n N) {
	if n < 0 {
		panic(fmt.Sprintf("workpool: %s is %v; it must not be negative", name, n))
	}
}
