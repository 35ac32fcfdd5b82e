package job

import (
	"errors"
	"fmt"

	"github.com/crawl/crawl/crawler/render"
)

func addRenderer(j *job) error {
	spec := j.spec
	switch {
	case !spec.Render && (spec.Browser != "" || spec.RenderTimeout != nil || spec.NoSandbox):
		return UsageError{errors.New("--browser, --render-timeout and --no-sandbox need --render")}
	case !spec.Render:
		return nil
	}
	browser, err := render.Open(j.ctx, render.Options{Path: spec.Browser, Timeout: valueOf(spec.RenderTimeout), NoSandbox: spec.NoSandbox})
	switch {
	case errors.Is(err, render.ErrNoBrowser):
		return fmt.Errorf("%w, or give its path with --browser", err)
	case errors.Is(err, render.ErrSandbox):
		return fmt.Errorf("%w: allow user namespaces or install chromium-sandbox; or, for sites that you trust, give --no-sandbox", err)
	case err != nil:
		return err
	}
	j.onClose(browser.Close)
	j.settings.Renderer = browser
	return nil
}
