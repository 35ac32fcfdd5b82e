package changes

import (
	"cmp"
	"net/http"
	"slices"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/record"
)

// A Record is a line of the crawl command's output, with the same fields under encoding/json.
type Record = record.Record

// RecordOf returns a page's record, without the optional fields.
func RecordOf(p *crawler.Page) Record { return record.Of(p) }

// The values of a record's Change. It is empty for an old URL that gave no
// answer to judge by, such as a timeout or a 503.
const (
	New       = record.New
	Changed   = record.Changed
	Unchanged = record.Unchanged
	Gone      = record.Gone
)

// A Tracker compares one run with an earlier crawl. It may be used concurrently.
type Tracker struct {
	*archive
	settings crawler.Crawler

	mu     sync.Mutex
	bySite map[string][]*entry // made when a second seed needs it
	queued map[string]bool     // parts of the scope whose old URLs have been queued
}

// Track reads the records at path, one JSON object a line, and adds a plugin that makes c's requests
// conditional. Call it once c's scope and limits are set. Reusable, if not nil, says
// whether a URL's first old record holds all that is wanted; if not, its page is fetched whole.
func Track(c *crawler.Crawler, path string, reusable func(old *Record) bool) (*Tracker, error) {
	a, err := load(path, func(old *Record) bool {
		// A page's scripts can show something new while its HTML stays the same.
		return (c.Renderer == nil || !old.IsHTML()) && (reusable == nil || reusable(old))
	})
	if err != nil {
		return nil, err
	}
	t := &Tracker{archive: a, settings: *c, queued: map[string]bool{}}
	t.plan()

	archived := false // a 304 would replay as an empty page
	c.Plugins = append(slices.Clip(c.Plugins), crawler.Plugin{
		Settings: map[string]string{"since": "a file with hash " + a.sum},
		Configure: func(c *crawler.Crawler) error {
			archived = c.Settings["warc"] != ""
			return nil
		},
		Wrap: func(next http.RoundTripper) http.RoundTripper {
			if archived {
				return next
			}
			return conditional{next, a}
		},
	})
	return t, nil
}

type conditional struct {
	next http.RoundTripper
	old  *archive
}

func (c conditional) RoundTrip(req *http.Request) (*http.Response, error) {
	if p := crawler.PageOf(req); p != nil && p.Kind != crawler.KindRobots {
		if old := c.old.find(p.URL); old.isConditional() {
			req = req.Clone(req.Context())
			if old.etag != "" {
				req.Header.Set("If-None-Match", old.etag)
			}
			if old.lastModified != "" {
				req.Header.Set("If-Modified-Since", old.lastModified)
			}
		}
	}
	return c.next.RoundTrip(req)
}

// Compare must be called from the processor for every page, with the page's
// record. It returns that record with its Change set or, for a 304, the URL's old
// records with this visit's time and place. An error means that the temporary file failed.
func (t *Tracker) Compare(p *crawler.Page, now Record) ([]Record, error) {
	if p.IsSeed() && (p.Location == "" || p.Err != nil) {
		t.queueOld(p)
	}
	old := t.find(p.URL)
	if now.Status == http.StatusNotModified && old.isConditional() {
		return t.carryForward(old, &now)
	}
	switch {
	case old == nil:
		now.Change = New
	case !inconclusive(now.SiteStatus()):
		now.Change = old.compare(&now)
	case old.wasThere():
		// What was last seen goes on, for the next crawl to compare with.
		now.Hash, now.ETag, now.LastModified = old.hash, old.etag, old.lastModified
	default:
		now.Hash, now.ETag, now.LastModified = "", "", ""
	}
	if now.Error != "" && now.Hash == "" && old.wasThere() && now.Succeeded() { // the body was cut off, or too large
		now.Change, now.Hash = "", old.hash
	}
	return []Record{now}, nil
}

func (t *Tracker) carryForward(old *entry, now *Record) ([]Record, error) {
	records, err := t.read(old)
	for i := range records {
		r := &records[i]
		r.Finished = nil
		r.URL, r.Depth, r.Referrer, r.FetchedAt, r.ElapsedMS = now.URL, now.Depth, now.Referrer, now.FetchedAt, now.ElapsedMS
		r.ETag, r.LastModified, r.Change = cmp.Or(now.ETag, r.ETag), cmp.Or(now.LastModified, r.LastModified), Unchanged
	}
	return records, err
}

// inconclusive reports whether a status says nothing about the page itself.
func inconclusive(status int) bool {
	return status == 0 || status >= http.StatusInternalServerError ||
		slices.Contains([]int{http.StatusNotModified, http.StatusRequestTimeout, http.StatusTooManyRequests}, status)
}

func missing(status int) bool { return status == http.StatusNotFound || status == http.StatusGone }

// wasThere reports whether the page had content, in the earlier crawl or when last seen before it.
func (e *entry) wasThere() bool {
	return e != nil && (e.status/100 == 2 || inconclusive(e.status) && e.hash+e.etag+e.lastModified != "")
}

func (e *entry) compare(now *Record) string {
	var same bool
	switch {
	case missing(now.Status) && !missing(e.status):
		return Gone
	case missing(now.Status):
		same = true
	case missing(e.status):
		return New
	case !now.Succeeded(): // an error page's body is of no interest
		same = now.Status == e.status && now.Location == e.location
	case !e.wasThere():
	case now.Hash != "" && e.hash != "":
		same = now.Hash == e.hash
	default: // a body that is not downloaded
		same = now.ETag == e.etag && now.LastModified == e.lastModified && (now.Bytes == e.bytes || inconclusive(e.status))
	}
	if same {
		return Unchanged
	}
	return Changed
}
