package render

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto/target"

	"github.com/crawl/crawl/internal/chromium"
)

// checkSelectors asks the browser itself, whose CSS is not quite that of the crawler's selectors.
func checkSelectors(ctx context.Context, process *chromium.Browser, selectors []string) error {
	if len(selectors) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stuckLimit)
	defer cancel()
	root := process.Root()
	blank, session, err := openBlank(ctx, root, "")
	if err != nil {
		return err
	}
	for _, selector := range selectors {
		valid, err := evaluate[bool](ctx, process.Session(session),
			fmt.Sprintf("try { document.querySelector(%s); true } catch { false }", jsValue(selector)))
		if err != nil {
			return err
		}
		if !valid {
			return fmt.Errorf("%q is %w", selector, ErrSelector)
		}
	}
	return root.Do(ctx, target.CloseTarget, target.CloseTargetParams{TargetID: blank})
}

func jsValue[T string | []string](value T) []byte {
	quoted, _ := json.Marshal(value) // strings always have a JSON form
	return quoted
}
