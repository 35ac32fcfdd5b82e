package report

import "github.com/crawl/crawl/internal/urls"

// A urlID stands for a URL, however it is spelled. Zero is no URL.
type urlID int32

// A urlTable numbers every URL that a record or a finding names.
type urlTable struct {
	ids   map[uint64]urlID // by key
	slots []urlSlot
	arena arena
}

type urlSlot struct {
	// text is empty for a URL that is only linked to, as the page never shows one.
	text span
	// row is its index in the page's columns, or -1 while it has none.
	row int32
}

// id numbers a URL without keeping its text.
func (t *urlTable) id(url string) urlID {
	if url == "" {
		return 0
	}
	if t.ids == nil {
		t.ids = map[uint64]urlID{}
	}
	key := urls.Key(url)
	id := t.ids[key]
	if id == 0 {
		t.slots = append(t.slots, urlSlot{row: -1})
		id = urlID(len(t.slots))
		t.ids[key] = id
	}
	return id
}

// add numbers a URL and keeps its text.
func (t *urlTable) add(url string) urlID {
	id := t.id(url)
	if id != 0 && t.slots[id-1].text == (span{}) {
		t.slots[id-1].text = t.arena.put(url)
	}
	return id
}

func (t *urlTable) text(id urlID) string  { return string(t.bytes(id)) }
func (t *urlTable) bytes(id urlID) []byte { return t.arena.bytes(t.slots[id-1].text) }

func (t *urlTable) row(id urlID) int32 {
	if id == 0 {
		return -1
	}
	return t.slots[id-1].row
}

func (t *urlTable) setRow(id urlID, row int) { t.slots[id-1].row = int32(row) }
