package extract

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles a pattern on first use, so that a crawl that extracts nothing starts sooner.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
