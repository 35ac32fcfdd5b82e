package diskfrontier

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/wake"
	"github.com/crawl/crawl/journal"
)

// uncommittedBytes is how far changes may run ahead of a slow disk.
const uncommittedBytes = 1 << 20

// A committer is the state of the goroutine that makes changes durable.
type committer struct {
	running   sync.WaitGroup
	started   bool
	finishing bool
	pending   sync.Cond   // there are changes, or the run is finishing
	committed wake.Signal // a round has taken the changes, or has written them
	// begun and ended count rounds.
	begun, ended int64
}

var errNotStarted = errors.New("diskfrontier: no run has been started")

// Start implements [frontier.Frontier]. The outputs are cut back to their last commit.
func (f *Frontier) Start(_ context.Context, o frontier.Options) error {
	if err := f.start(o); err != nil {
		return err
	}
	if err := f.wakeParked(); err != nil {
		return errors.Join(err, f.Finish())
	}
	return nil
}

func (f *Frontier) start(o frontier.Options) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failure != nil {
		return f.failure
	}
	if f.started {
		return f.describe(ErrInUse)
	}
	stored, found, err := f.store.load[map[string]string](settingsKey)
	if err == nil && found {
		err = frontier.CheckSettings(stored, o.Settings)
	}
	if err != nil {
		return f.describe(err)
	}
	if err := f.upgradeFormat(); err != nil {
		return f.describe(err)
	}
	for _, out := range o.Outputs {
		if err := f.resume(out); err != nil {
			return err
		}
	}

	f.options = o
	f.schedule = newWindow(&f.store, schedulePrefix, after(schedulePrefix))
	f.store.save(settingsKey, o.Settings)
	// Before anything is appended, the marks must stop saying that they are final.
	if err := f.round(false); err != nil {
		return err
	}
	f.started, f.finishing, f.pending.L = true, false, &f.mu
	f.running.Go(f.commitUntilFinished)
	return nil
}

func (f *Frontier) resume(out *journal.File) error {
	mark, _, err := f.store.load[journal.Mark](markPrefix + out.Name())
	if err == nil {
		mark.Head, err = f.store.get(headPrefix + out.Name())
	}
	if err != nil {
		return f.describe(err)
	}
	return out.Resume(mark, func(first journal.Mark) error {
		f.closing.Lock()
		defer f.closing.Unlock()
		if f.store.db == nil { // the output has outlived a run that failed
			return f.describe(fs.ErrClosed)
		}
		return cmp.Or(f.store.db.Set([]byte(headPrefix+out.Name()), first.Head, pebble.Sync), f.disk.err())
	})
}

// Finish implements [frontier.Frontier].
func (f *Frontier) Finish() error {
	f.mu.Lock()
	started := f.started
	f.started, f.finishing = false, true
	f.pending.Signal()
	f.mu.Unlock()
	if !started {
		return nil
	}
	f.running.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.round(true)
}

// update makes one change, and has it committed soon.
func (f *Frontier) update(change func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.failure == nil && f.store.openBytes > uncommittedBytes {
		_ = f.committed.Wait(context.Background(), &f.mu, time.Time{}) // it fails only with its context
	}
	if f.failure != nil || !f.started {
		return cmp.Or(f.failure, errNotStarted)
	}
	defer f.pending.Signal()
	return change()
}

// awaitDurable gives up the lock until the changes so far are on the disk.
func (f *Frontier) awaitDurable() error {
	f.pending.Signal()
	for next := f.begun + 1; f.ended < next && f.failure == nil; {
		_ = f.committed.Wait(context.Background(), &f.mu, time.Time{}) // it fails only with its context
	}
	return f.failure
}

func (f *Frontier) commitUntilFinished() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.failure == nil && !f.finishing {
		if f.store.open.Len() == 0 {
			f.pending.Wait()
		} else {
			_ = f.round(false) // a failure is kept, and reported by every later call
		}
	}
}

// round makes all changes so far durable. It gives up the lock while it waits for the disk.
func (f *Frontier) round(final bool) error {
	if f.failure != nil {
		return f.failure
	}
	outputs := f.options.Outputs
	for _, out := range outputs {
		mark := out.Mark()
		mark.Final = final
		f.store.save(markPrefix+out.Name(), mark)
	}
	f.totals.Done, f.totals.Failed, f.totals.Queued = f.stats.Done, f.stats.Failed, f.stats.Queued
	f.store.save(totalsKey, f.totals)
	f.store.seal()
	changes := f.store.sealed
	f.begun++
	f.committed.Broadcast()

	f.mu.Unlock()
	var outputErr, err error
	for _, out := range outputs {
		outputErr = cmp.Or(outputErr, out.Sync())
	}
	if outputErr == nil {
		err = f.store.write(changes)
	}
	f.mu.Lock()
	f.ended++
	f.committed.Broadcast()
	return cmp.Or(f.fail(outputErr), f.check(err))
}
