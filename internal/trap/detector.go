package trap

import (
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/internal/urls"
)

const (
	// One page in sampleEvery is read, or fewer if they are large.
	sampleEvery, bytesPerSkip = 47, 512
	// Samples thin out with each thinAfter pages of a host, so that a trap costs a large site only a small share.
	thinAfter, sparsest = 1000, 16
	// A family that is still bringing news after watchFor pages goes back to being sampled.
	watchFor     = 32
	mostFamilies = 32

	contentBytes, termBytes, linkBytes = 8 << 10, 2 << 10, 4 << 10
	// thinnest keeps one block in sixteen. A streak is long enough that real pages still show one.
	thinnest = 4
)

// A Detector watches one host. The zero value is ready. Its JSON form is stored.
type Detector struct {
	Families []*family `json:"families,omitempty"`
	// Content holds the blocks and the links' words that have been seen, but only one in 2^Thinning.
	Content  filter `json:"content,omitzero"`
	Thinning int    `json:"thinning,omitempty"`
	// Links holds the links of the pages under watch, and Terms the words of the URLs that have been read.
	Links filter `json:"links,omitzero"`
	Terms filter `json:"terms,omitzero"`
	// AllFenced notes that a seed says nofollow, as on a staging site, where that singles nothing out.
	AllFenced bool `json:"all_fenced,omitempty"`
}

func (d *Detector) find(link string) *family {
	if len(d.Families) == 0 {
		return nil
	}
	name := FamilyOf(link)
	if i := slices.IndexFunc(d.Families, func(f *family) bool { return f.Name == name }); i >= 0 {
		return d.Families[i]
	}
	return nil
}

// IsTrap reports whether a URL is not worth requesting.
func (d *Detector) IsTrap(link string, from Source) bool {
	f := d.find(link)
	if f == nil || f.longest() < trapAfter {
		return false
	}
	familiar := !slices.ContainsFunc(termsOf(link), func(term uint64) bool { return !d.Terms.has(term) })
	return f.isTrap(classOf(familiar, from))
}

// Doubts reports whether a URL's family may be a trap, so that other URLs should go first.
func (d *Detector) Doubts(link string) bool {
	f := d.find(link)
	return f != nil && f.longest() >= doubtAfter
}

// NearsVerdict reports whether any page may be the one that proves a trap.
func (d *Detector) NearsVerdict() bool {
	return slices.ContainsFunc(d.Families, func(f *family) bool {
		return slices.ContainsFunc(f.Streaks[:], func(streak int) bool { return streak >= doubtAfter && streak < trapAfter })
	})
}

// A Page is one that was served.
type Page struct {
	URL  string
	Body []byte
	// Number counts the host's pages.
	Number int64
	From   Source
	// NoFollow reports that the page asks crawlers not to follow its links, and that the crawl does so all the same.
	NoFollow, Seed bool
	// Links returns the URLs that it leads to. It is called only for a family under watch.
	Links func() []string
}

func (p *Page) isSample() bool {
	every := int64(sampleEvery+len(p.Body)/bytesPerSkip) * min(1+p.Number/thinAfter, sparsest)
	return (p.Number+1)%every == 0
}

// Observe takes in a page. It returns what that is as a source of links, and whether the detector has changed.
func (d *Detector) Observe(p *Page) (_ Source, changed bool) {
	if p.Seed && p.NoFollow && !d.AllFenced {
		d.AllFenced, changed = true, true
	}
	fenced := p.NoFollow && !d.AllFenced
	f := d.find(p.URL)
	switch {
	case f == nil && (fenced || p.From == Fenced):
		f = d.watch(p.URL)
	case f == nil && p.From != Stale && !p.isSample():
		return Unread, changed
	}
	d.makeRoom()
	own, familiar := ownWordsOf(p.URL), true
	for _, term := range termsOf(p.URL) {
		familiar = !d.Terms.add(term, termBytes) && familiar
	}
	stale := !d.addContent(blocksOf(p.Body, &own))
	if f == nil {
		if stale || familiar {
			d.watch(p.URL)
		}
		return Unread, true
	}
	links := slices.DeleteFunc(p.Links(), func(link string) bool { return urls.Host(link) != urls.Host(p.URL) })
	leadsOut := d.addContent(linkWords(p.URL, links, &own)) || listsFolder(p, links)
	stale = stale && !leadsOut
	c := classOf(familiar, p.From)
	d.count(f, c, reading{familiar: familiar, stale: stale, feeds: d.addLinks(f, links), fenced: fenced}.step(c))
	switch {
	case fenced && !leadsOut: // an index of real pages is worth following, wherever it stands
		return Fenced, true
	case stale:
		return Stale, true
	}
	return News, true
}

// addLinks reports whether any link is a new one into the family, into another that is under watch, or with a new id.
func (d *Detector) addLinks(f *family, links []string) (feeds bool) {
	for _, link := range links {
		feeds = d.Links.add(xxh3.HashString(urls.Target(link)), linkBytes) &&
			(FamilyOf(link) == f.Name || d.find(link) != nil || hasRandomWord(urls.Target(link))) || feeds
	}
	return feeds
}

func (d *Detector) addContent(hashes iter.Seq[uint64]) (news bool) {
	for hash := range hashes {
		if hash&(1<<d.Thinning-1) != 0 {
			continue
		}
		if d.Content.full() { // it would take new blocks for known ones
			return true
		}
		news = d.Content.add(hash, contentBytes) || news
	}
	return news
}

// linkWords yields a hash for each word of a page's links to other shapes of URL, but for those of its own.
func linkWords(page string, links []string, own *ownWords) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		shape := ShapeOf(page)
		for _, link := range links {
			if ShapeOf(link) == shape {
				continue
			}
			for word := range wordsOf(urls.Target(link)) {
				if !looksRandom(word) && !own.has([]byte(word)) && !yield(xxh3.HashStringSeed(word, 1)) {
					return
				}
			}
		}
	}
}

// makeRoom forgets what is full. That errs towards news, and so towards fetching.
func (d *Detector) makeRoom() {
	for _, f := range []*filter{&d.Terms, &d.Links} {
		if f.full() {
			f.clear()
		}
	}
	if d.Content.full() {
		d.Content.clear()
		if d.Thinning = min(d.Thinning+1, thinnest); len(d.Families) == 0 {
			d.Thinning = 0
		}
	}
}

func (d *Detector) watch(link string) *family {
	if len(d.Families) == mostFamilies {
		least := slices.MinFunc(d.Families, func(a, b *family) int { return a.longest() - b.longest() })
		d.forget(least)
	}
	f := &family{Name: FamilyOf(link)}
	d.Families = append(d.Families, f)
	return f
}

func (d *Detector) forget(f *family) {
	d.Families = slices.DeleteFunc(d.Families, func(other *family) bool { return other == f })
}

// count lengthens or shortens a class's streak.
func (d *Detector) count(f *family, c class, step int) {
	if step == 0 {
		return
	}
	f.Watched++
	switch {
	case c == novelFromNews || f.isTrap(c):
	case step < 0, c != familiarFromNews || f.longest() >= trapAfter:
		f.Streaks[c] = max(0, f.Streaks[c]+step)
	}
	if c == novelFromNews && step < 0 && f.Watched >= watchFor && f.longest() < doubtAfter/4 {
		d.forget(f)
	}
}
