package audit

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/sitemap"
	"github.com/crawl/crawl/internal/spool"
)

// sitemaps are what the site's sitemaps list, and what is wrong with them.
type sitemaps struct {
	entries spool.Spool // a record for each sitemap: its URL, and its entries
	faults  []sitemapFault
}

type sitemapFault struct {
	url, message string
	// absent says that there is no sitemap at the URL, and listed that an index names it.
	absent, listed bool
}

// all yields each entry, with its sitemap's URL.
func (m *sitemaps) all() iter.Seq2[check.ID, string] {
	return func(yield func(check.ID, string) bool) {
		for r := range m.entries.All() {
			for url := r.Text(); r.More(); {
				if !yield(check.ID(r.Int()), url) {
					return
				}
			}
		}
	}
}

// sitemapEntries yields each URL once, however many sitemaps list it.
func (s *Site) sitemapEntries() iter.Seq2[check.ID, string] {
	return func(yield func(check.ID, string) bool) {
		var seen []bool
		for id, url := range s.sitemaps.all() {
			if seen = append(seen, make([]bool, max(0, int(id)+1-len(seen)))...); !seen[id] && !yield(id, url) {
				return
			}
			seen[id] = true
		}
	}
}

// readSitemap takes a page that was asked for as a sitemap, or a seed that may be one.
func (a *Auditor) readSitemap(p *crawler.Page) {
	if p.Location != "" || p.Kind != crawler.KindSitemap && p.Body == nil {
		return
	}
	entries, relative := spool.Record{}.Text(p.URL), ""
	err := p.Err
	if p.StatusCode >= http.StatusMultipleChoices {
		err = errors.New(check.Fault{Status: p.StatusCode}.String())
	} else if p.Body != nil {
		err = sitemap.Read(bytes.NewReader(p.Body), func(loc []byte, nested bool) {
			if !isAbsolute(string(loc)) && relative == "" {
				relative = string(loc)
			}
			if id := a.idOf(p, string(loc)); id != 0 && !nested {
				entries = entries.Int(int(id))
			}
		})
	}
	if p.Kind != crawler.KindSitemap && errors.Is(err, sitemap.ErrNotSitemap) {
		return
	}
	a.readSitemapVersions(p)

	a.mu.Lock()
	defer a.mu.Unlock()
	m := &a.site.sitemaps
	m.entries.Add(entries)
	if err != nil {
		absent := p.Body == nil || p.StatusCode != http.StatusOK || p.IsHTML() && errors.Is(err, sitemap.ErrNotSitemap)
		listed := p.Referrer != "" && a.checker.Target(a.checker.ID(p.Referrer)).Redirect == 0
		m.faults = append(m.faults, sitemapFault{p.URL, fmt.Sprintf("The sitemap cannot be read: %s.", err), absent, listed})
	} else if relative != "" {
		m.faults = append(m.faults, sitemapFault{url: p.URL, message: fmt.Sprintf("The sitemap lists %.100q, which is not a whole URL.", relative)})
	}
}

func (a *Auditor) idOf(p *crawler.Page, link string) check.ID {
	url, err := p.Resolve(link)
	if url, _, _ = strings.Cut(url, "#"); err != nil {
		return 0
	}
	return a.checker.ID(url)
}

// A sitemapURL is an entry with its translations.
type sitemapURL struct {
	Loc   string `xml:"loc"`
	Links []struct {
		Hreflang string `xml:"hreflang,attr"`
		Href     string `xml:"href,attr"`
	} `xml:"link"`
}

// readSitemapVersions stops quietly at a fault, which the reading of the entries reports.
func (a *Auditor) readSitemapVersions(p *crawler.Page) {
	text := p.Body
	if unpacked, err := gzip.NewReader(bytes.NewReader(text)); err == nil {
		text, _ = io.ReadAll(io.LimitReader(unpacked, sitemap.MaxBytes))
	}
	if !bytes.Contains(text, []byte("hreflang")) {
		return
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		var entry sitemapURL
		if element, ok := token.(xml.StartElement); !ok || element.Name.Local != "url" || decoder.DecodeElement(&entry, &element) != nil {
			continue
		}
		var versions []version
		for _, link := range entry.Links {
			if link.Hreflang != "" {
				versions = append(versions, version{code: link.Hreflang, to: a.idOf(p, link.Href)})
			}
		}
		page := a.idOf(p, entry.Loc)
		a.mu.Lock()
		addVersions(&a.site.translations.inSitemaps, page, versions)
		a.mu.Unlock()
	}
}
