package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/testweb"
)

// A series crawls a site again and again, each time since the time before.
type series struct {
	*testing.T
	web         *testweb.Web
	origin, dir string
	runs        int
	conditional map[string]bool // by path, in the last run
	summary     string
}

// withETag answers 304 while the body is the same.
func withETag(body *string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, *body))
		w.Header().Set("Content-Type", "text/html")
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(*body))
	}
}

func newSeries(t *testing.T, pages map[string]*string) *series {
	site := testweb.Site{}
	for path, body := range pages {
		site[path] = withETag(body)
	}
	web := testweb.New(site)
	return &series{T: t, web: web, origin: web.Serve(t), dir: t.TempDir()}
}

func (s *series) file(run int) string { return filepath.Join(s.dir, fmt.Sprint(run, ".jsonl")) }

func (s *series) crawl(args ...string) (byPath map[string][]record.Record) {
	if s.runs++; s.runs > 1 {
		args = append(args, "--since", s.file(s.runs-1))
	}
	before := len(s.web.Requests())
	s.summary = succeed(s.T, append(args, s.origin, "-o", s.file(s.runs))...).stderr
	s.conditional, byPath = map[string]bool{}, map[string][]record.Record{}
	for _, r := range s.web.Requests()[before:] {
		s.conditional[strings.TrimPrefix(r.URL, s.origin)] = r.Header.Get("If-None-Match") != ""
	}
	for _, r := range jsonLines[record.Record](s.T, contentsOf(s.T, s.file(s.runs))) {
		path := strings.TrimPrefix(r.URL, s.origin)
		byPath[path] = append(byPath[path], r)
	}
	return byPath
}

func twoPages(t *testing.T) *series {
	return newSeries(t, map[string]*string{"/": new("<a href=/p>p</a>"), "/p": new("<h1>One</h1><p>a<p>b<a href=/></a>")})
}

func TestSinceAsksAgainForWhatTheOldRecordLacks(t *testing.T) {
	for _, args := range [][]string{
		{"--with", "links"}, {"--with", "headers"}, {"--with", "body"}, {"--with", "text"}, {"--with", "markdown"},
		{"--select", "h=h1"}, {"--each", "p", "--select", "t=", "--with", "text"}, {"--markdown-dir", t.TempDir()},
	} {
		s := twoPages(t)
		s.crawl()
		want := s.crawl(args...)["/p"]
		assert.False(t, s.conditional["/p"], args)
		for range 2 {
			got := s.crawl(args...)["/p"]
			assert.True(t, s.conditional["/p"], args)
			require.Len(t, got, len(want))
			for i := range got {
				got[i].FetchedAt, got[i].ElapsedMS = want[i].FetchedAt, want[i].ElapsedMS
			}
			assert.Equal(t, want, got)
		}
		assert.Empty(t, s.crawl()["/p"][0].Text, "what is no longer wanted is dropped")
	}
}

func TestSinceFindsWhatTheOldRulesLeftOut(t *testing.T) {
	s := twoPages(t)
	require.NotContains(t, s.crawl("--exclude", "/p$"), "/p")
	s.crawl("--exclude", "/p$")
	assert.True(t, s.conditional["/"])
	assert.Contains(t, s.crawl(), "/p")
}

func TestSinceNoticesAChangedSelectorOfTheSameName(t *testing.T) {
	s := twoPages(t)
	s.crawl("--select", "v=h1")
	assert.JSONEq(t, `{"v":"a"}`, string(s.crawl("--select", "v=p")["/p"][0].Data))
	assert.Contains(t, s.summary, "0 new, 0 changed, 2 unchanged, 0 gone")
}

func TestSinceRestoresAMissingMarkdownFile(t *testing.T) {
	s, dir := twoPages(t), t.TempDir()
	path := filepath.Join(dir, s.crawl("--markdown-dir", dir)["/p"][0].MarkdownFile)
	require.NoError(t, os.Remove(path))
	s.crawl("--markdown-dir", dir)
	assert.True(t, s.conditional["/"])
	assert.Contains(t, contentsOf(t, path), "# One")
}

func TestSinceFindsNewPagesBehindThoseThatEmitLeftOut(t *testing.T) {
	list := new("<a href=/item/1></a>")
	s := newSeries(t, map[string]*string{"/": new("<a href=/item/top></a>"), "/item/top": new("<a href=/list></a>"), "/list": list, "*": new("item")})
	s.crawl("--emit", "/item/")
	*list += "<a href=/item/2></a>"
	records := s.crawl("--emit", "/item/")
	assert.True(t, s.conditional["/item/top"])
	require.Len(t, records, 3)
	assert.Equal(t, "new", records["/item/2"][0].Change)
}

func TestSinceTellsOfAPageThatLostItsRows(t *testing.T) {
	page := new("<p>a<p>b")
	s := newSeries(t, map[string]*string{"/": page})
	assert.Len(t, s.crawl("--each", "p", "--select", "t=")["/"], 2)
	*page = "sold out"
	records := s.crawl("--each", "p", "--select", "t=")["/"]
	require.Len(t, records, 1)
	assert.Equal(t, "changed", records[0].Change)
	assert.Nil(t, records[0].Data)
}

func TestRefetchGoesPastTheEndOfACrawlThatWasCutShort(t *testing.T) {
	s := twoPages(t)
	s.crawl("--max-pages", "1")
	records := s.crawl("--refetch")
	assert.Equal(t, []string{"unchanged", "new"}, []string{records["/"][0].Change, records["/p"][0].Change})
}

func TestSinceResumes(t *testing.T) {
	s := twoPages(t)
	s.crawl()
	args := []string{s.origin, "--state", filepath.Join(s.dir, "state"), "-o", s.file(2)}
	succeed(t, append(args, "--since", s.file(1), "--max-pages", "1")...)
	assert.Equal(t, exitUsage, crawl(t, args...).status)
	succeed(t, append(args, "--since", s.file(1))...)
	assert.Equal(t, "unchanged", recordsByURL(t, contentsOf(t, s.file(2)))[s.origin+"/p"].Change)
}

func TestSinceComparesWhatWasExtracted(t *testing.T) {
	for _, args := range [][]string{
		{"--with", "text"}, {"--with", "markdown,metadata"}, {"--markdown-dir", t.TempDir()}, {"--with", "text", "--drop", "i"},
		{"--select", "t[]=p"}, {"--each", "p", "--select", "t="},
	} {
		page := new("<h1>Tea</h1><p>Warm the pot.<p>Pour \xff.")
		s := newSeries(t, map[string]*string{"/": page})
		s.crawl(args...)
		for _, step := range [][2]string{
			{"<script>token = 1</script>", "unchanged"}, {" Wait.", "changed"}, {"<!-- 2 -->", "unchanged"}, {"<p>Drink.", "changed"},
		} {
			*page += step[0]
			for _, r := range s.crawl(args...)["/"] {
				assert.Equal(t, step[1], r.Change, "%v after %s", args, step[0])
			}
			assert.Contains(t, s.summary, "1 "+step[1])
		}
	}
}

func TestSinceComparesTheOldFormOfTheContent(t *testing.T) {
	page := new("<h1>Tea</h1><p>Warm the pot.")
	s := newSeries(t, map[string]*string{"/": page})
	s.crawl("--with", "text")
	for _, step := range []struct {
		want string
		args []string
	}{
		{"unchanged", []string{"--with", "markdown"}},
		{"unchanged", nil},
		{"changed", []string{"--select", "v=h1"}}, // only the bodies can be compared
		{"changed", []string{"--select", "v=h1,h2"}},
	} {
		*page += "<!-- token -->"
		assert.Equal(t, step.want, s.crawl(step.args...)["/"][0].Change, step.args)
	}
}
