package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler/render"
	"github.com/crawl/crawl/internal/display"
)

func addRenderer(j *job) error {
	spec := j.spec
	switch {
	case !spec.Render && (spec.Browser != "" || spec.RenderTimeout != nil || spec.NoSandbox):
		return UsageError{errors.New("--browser, --render-timeout and --no-sandbox need --render")}
	case !spec.Render && len(spec.Click)+len(spec.WaitFor) > 0:
		return UsageError{errors.New("--click and --wait-for need --render")}
	case !spec.Render:
		return nil
	}
	browser, err := render.Open(j.ctx, render.Options{Path: spec.Browser, Timeout: valueOf(spec.RenderTimeout), NoSandbox: spec.NoSandbox,
		Click: spec.Click, WaitFor: spec.WaitFor})
	switch {
	case errors.Is(err, render.ErrNoBrowser):
		return fmt.Errorf("%w, or give its path with --browser", err)
	case errors.Is(err, render.ErrSandbox):
		return fmt.Errorf("%w: allow user namespaces or install chromium-sandbox; or, for sites that you trust, give --no-sandbox", err)
	case errors.Is(err, render.ErrSelector):
		return UsageError{fmt.Errorf("--click and --wait-for: %w", err)}
	case err != nil:
		return err
	}
	j.onClose(func() error {
		warnOfMisses(j, browser.Report())
		return browser.Close()
	})
	j.settings.Renderer = browser
	return nil
}

func warnOfMisses(j *job, report render.Report) {
	for _, selector := range report.Unmatched {
		flag := "--wait-for"
		if slices.Contains(j.spec.Click, selector) {
			flag = "--click"
		}
		j.Warn(fmt.Sprintf("%s %q matched nothing on any page", flag, selector))
	}
	if report.CutShort > 0 {
		j.Warn(fmt.Sprintf("cut short %s with more to scroll or click; a higher --render-timeout or --max-body may go further: %.2000s",
			display.Plural(report.CutShort, "page"), strings.Join(report.FirstCutShort, " ")))
	}
}
