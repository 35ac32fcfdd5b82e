package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/internal/testweb"
)

func TestSinceComparesTheLastExtractAfterFailedVisits(t *testing.T) {
	for _, args := range [][]string{
		{"--with", "text"}, {"--with", "markdown,metadata"}, {"--markdown-dir", t.TempDir()}, {"--select", "t[]=p"}, {"--each", "p", "--select", "t="},
	} {
		var words atomic.Pointer[string]
		var token atomic.Int32
		web := testweb.New(testweb.Site{"/": withETag(new("<a href=/p>p</a>")), "/p": func(w http.ResponseWriter, r *http.Request) {
			switch text := *words.Load(); text {
			case "down":
				w.WriteHeader(http.StatusInternalServerError)
			case "cut off":
				w.Header().Set("Content-Type", "text/html")
				w.Header().Set("Content-Length", "100")
			default:
				withETag(new(fmt.Sprintf("<h1>Tea</h1><p>Warm the pot.<p>%s<!-- %d -->", text, token.Add(1))))(w, r)
			}
		}})
		s := &series{T: t, web: web, origin: web.Serve(t), dir: t.TempDir()}
		for _, step := range [][2]string{
			{"Pour.", ""}, {"down", ""}, {"Pour.", "unchanged"}, {"cut off", ""}, {"down", ""}, {"Pour.", "unchanged"}, {"down", ""}, {"Drink.", "changed"},
		} {
			words.Store(&step[0])
			r := s.crawl(append(args, "--retries", "0")...)["/p"][0]
			assert.Equal(t, step[1], r.Change, "%v at run %d", args, s.runs)
			assert.Equal(t, r.Status == http.StatusOK && r.Error == "", r.LastExtract == nil, "%v at run %d", args, s.runs)
		}
	}
}
