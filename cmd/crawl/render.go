package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/crawl/crawl/crawler/render"
)

type renderFlags struct {
	Render        bool           `group:"extract" help:"Run each page's scripts in headless Chromium, and read what they build."`
	Browser       string         `group:"extract" placeholder:"PATH" help:"The Chromium or Chrome for --render. By default it is found on PATH."`
	RenderTimeout *time.Duration `group:"extract" placeholder:"D" help:"Limit for rendering one page, not counting waits for the host. Default: 30s."`
}

func (f *renderFlags) apply(j *job) error {
	options := render.Options{Path: f.Browser}
	switch {
	case !f.Render && (f.Browser != "" || f.RenderTimeout != nil):
		return usageError{errors.New("--browser and --render-timeout need --render")}
	case !f.Render:
		return nil
	case f.RenderTimeout != nil:
		if options.Timeout = *f.RenderTimeout; options.Timeout <= 0 {
			return usageError{errors.New("--render-timeout must be above zero")}
		}
	}
	browser, err := render.Open(j.ctx, options)
	if errors.Is(err, render.ErrNoBrowser) {
		return fmt.Errorf("%w, or give its path with --browser", err)
	} else if err != nil {
		return err
	}
	j.onClose(browser.Close)
	j.Renderer, j.Settings["render"] = browser, "on"
	return nil
}
