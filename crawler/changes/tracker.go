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
	bySite map[uint64][]*entry // made when a second seed needs it
	queued map[uint64]bool     // parts of the scope whose old URLs have been queued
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
	t := &Tracker{archive: a, settings: *c, queued: map[uint64]bool{}}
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
	if p := crawler.PageOf(req); p != nil && p.Kind != crawler.KindRobots && req.Method == http.MethodGet && req.Body == nil {
		if e := c.old.find(p.URL); e.isConditional() {
			old, _ := c.old.spool.readVisit(e.place) // Compare reads it again, and reports a failure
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
// records with this visit's time and place. A page with another body is unchanged
// if the two records have the [record.SameExtract]. An error means that the
// temporary file or the frontier failed.
func (t *Tracker) Compare(p *crawler.Page, now Record) ([]Record, error) {
	if p.IsSeed() && (p.Location == "" || p.Err != nil) {
		if err := t.queueOld(p); err != nil {
			return nil, err
		}
	}
	e := t.find(p.URL)
	switch {
	case now.Method != "": // its URL does not say which old record is its own
		return []Record{now}, nil
	case e == nil:
		now.Change = New
		return []Record{now}, nil
	case now.Status == http.StatusNotModified && e.conditional:
		return t.carryForward(&now)
	}
	old, err := t.spool.readVisit(e.place)
	if err != nil {
		return nil, err
	}
	old.mark(&now)
	records := []Record{now}
	var before []Record
	switch {
	case now.Change == "":
		before, err = t.Records(p.URL)
		records[0].LastExtract = record.DigestOf(before)
	case now.Change == Changed && now.HasExtract():
		if before, err = t.Records(p.URL); record.SameExtract(before, records) {
			records[0].Change = Unchanged
		}
	}
	return records, err
}

// mark sets a record's Change by its status and body.
func (old *visit) mark(now *Record) {
	switch {
	case !inconclusive(now.SiteStatus()):
		now.Change = old.compare(now)
	case old.wasThere():
		// What was last seen goes on, for the next crawl to compare with.
		now.Hash, now.ETag, now.LastModified = old.hash, old.etag, old.lastModified
	default:
		now.Hash, now.ETag, now.LastModified = "", "", ""
	}
	if now.Error != "" && now.Hash == "" && old.wasThere() && now.Succeeded() { // the body was cut off, or too large
		now.Change, now.Hash = "", old.hash
	}
}

func (t *Tracker) carryForward(now *Record) ([]Record, error) {
	records, err := t.Records(now.URL)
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
func (old *visit) wasThere() bool {
	return old.status/100 == 2 || inconclusive(old.status) && old.hash+old.etag+old.lastModified != ""
}

func (old *visit) compare(now *Record) string {
	var same bool
	switch {
	case missing(now.Status) && !missing(old.status):
		return Gone
	case missing(now.Status):
		same = true
	case missing(old.status):
		return New
	case !now.Succeeded(): // an error page's body is of no interest
		same = now.Status == old.status && now.Location == old.location
	case !old.wasThere():
	case now.Hash != "" && old.hash != "":
		same = now.Hash == old.hash
	default: // a body that is not downloaded
		same = now.ETag == old.etag && now.LastModified == old.lastModified && (now.Bytes == old.bytes || inconclusive(old.status))
	}
	if same {
		return Unchanged
	}
	return Changed
}
