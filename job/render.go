package job

import (
	"errors"
	"fmt"

	"github.com/crawl/crawl/crawler/render"
)

func addRenderer(j *job) error {
	spec := j.spec
	switch {
	case !spec.Render && (spec.Browser != "" || spec.RenderTimeout != nil):
		return UsageError{errors.New("--browser and --render-timeout need --render")}
	case !spec.Render:
		return nil
	}
	browser, err := render.Open(j.ctx, render.Options{Path: spec.Browser, Timeout: valueOf(spec.RenderTimeout)})
	if errors.Is(err, render.ErrNoBrowser) {
		return fmt.Errorf("%w, or give its path with --browser", err)
	} else if err != nil {
		return err
	}
	j.onClose(browser.Close)
	j.settings.Renderer = browser
	return nil
}
