// Package rendertest helps tests that need a real Chromium.
package rendertest

import (
	"os"
	"testing"

	"github.com/crawl/crawl/internal/chromium"
)

// NeedBrowser returns the path of Chromium. Without one it skips the test, or
// fails it if CRAWL_REQUIRE_SERVICES is set.
func NeedBrowser(t testing.TB) string {
	t.Helper()
	path, err := chromium.Find("")
	switch {
	case err != nil && os.Getenv("CRAWL_REQUIRE_SERVICES") != "":
		t.Fatal(err)
	case err != nil:
		t.Skip(err)
	}
	return path
}
