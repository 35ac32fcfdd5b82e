package crawler

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/crawl/crawl/journal"
)

// A Plugin is one feature's hooks and outputs. Any field may be left out. Plugins add
// up: each hook runs after the [Crawler]'s own and those of the plugins before it.
type Plugin struct {
	// Configure adjusts the run's copy of the settings, which by then have every plugin's
	// Outputs and Settings, and their defaults. An error keeps the run from starting.
	Configure func(*Crawler) error
	// Wrap is [Crawler.Wrap]. A later plugin's layer goes around an earlier one's.
	Wrap func(http.RoundTripper) http.RoundTripper
	// OnHeaders is [Crawler.OnHeaders].
	OnHeaders func(*Page)
	// Process sees each page before the run's own processor does.
	Process Processor
	// Finish is called once the crawl has ended and its outputs are flushed, unless it
	// failed to start. [Stats.End] is zero if it ended with an error.
	Finish func(Stats) error

	// Outputs and Settings are added to the Crawler's.
	Outputs  []*journal.File
	Settings map[string]string
}

// plugins are all of a run's hooks, in order.
type plugins []Plugin

// plugIn adds the plugins' outputs and settings to c, and returns them between c's own hooks and the processor.
func plugIn(c *Crawler, process Processor) (plugins, error) {
	settings := map[string]string{}
	maps.Copy(settings, c.Settings)
	c.Settings = settings
	for _, p := range c.Plugins {
		c.Outputs = slices.Concat(c.Outputs, p.Outputs)
		maps.Copy(c.Settings, p.Settings)
	}
	for _, p := range c.Plugins {
		if p.Configure != nil {
			if err := p.Configure(c); err != nil {
				return nil, err
			}
		}
	}
	return slices.Concat(plugins{{Wrap: c.Wrap, OnHeaders: c.OnHeaders}}, c.Plugins, plugins{{Process: process}}), nil
}

func (all plugins) wraps() bool {
	return slices.ContainsFunc(all, func(p Plugin) bool { return p.Wrap != nil })
}

// seePages reports whether any of the caller's code is shown a page's body.
func (all plugins) seePages() bool {
	return slices.ContainsFunc(all, func(p Plugin) bool { return p.Process != nil })
}

func (all plugins) wrap(transport http.RoundTripper) http.RoundTripper {
	for i := range all {
		if wrap := all[i].Wrap; wrap != nil {
			transport = wrap(transport)
		}
	}
	return transport
}

func (all plugins) onHeaders(p *Page) {
	for i := range all {
		if hook := all[i].OnHeaders; hook != nil {
			hook(p)
		}
	}
}

// process goes on after ErrStop, since that finishes the page for every plugin. A page that is to be retried goes no further.
func (all plugins) process(ctx context.Context, p *Page) (stop error) {
	for i := range all {
		if all[i].Process == nil || p.retrying {
			continue
		}
		switch err := all[i].Process(ctx, p); {
		case errors.Is(err, ErrStop):
			stop = err
		case err != nil:
			return err
		}
	}
	return stop
}

func (all plugins) finish(stats Stats) (err error) {
	for _, p := range all {
		if p.Finish != nil {
			err = errors.Join(err, p.Finish(stats))
		}
	}
	return err
}
