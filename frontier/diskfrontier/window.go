package diskfrontier

import "slices"

// A window reads further each time, so that a host leased for one URL costs little and a busy one few seeks.
const (
	firstRead   = 4
	largestRead = 128
)

// A window is the head of an ordered queue in the store: a host's entries, or
// the schedule of hosts. Taking an item leaves it stored, so a crash loses nothing.
type window struct {
	store *store
	// items holds, in order, every item before the key unread that has not been taken.
	items       []item
	unread, end string
	read        int
	taken       map[string]struct{}
}

func newWindow(s *store, from, end string) *window {
	return &window{store: s, unread: from, end: end, read: firstRead, taken: map[string]struct{}{}}
}

func (w *window) peek() (item, bool, error) {
	for len(w.items) == 0 && w.unread < w.end {
		items, next, err := w.store.scan(w.unread, w.end, w.read)
		if err != nil {
			return item{}, false, err
		}
		w.items = slices.DeleteFunc(items, func(it item) bool { return w.isTaken(it.key) })
		w.unread, w.read = next, min(2*w.read, largestRead)
	}
	if len(w.items) == 0 {
		return item{}, false, nil
	}
	return w.items[0], true, nil
}

// take hands out the item that peek returned.
func (w *window) take() {
	w.taken[w.items[0].key] = struct{}{}
	w.items[0] = item{}
	w.items = w.items[1:]
}

func (w *window) isTaken(key string) bool {
	_, ok := w.taken[key]
	return ok
}

func (w *window) put(key string, value []byte) {
	w.store.set(key, value)
	if key >= w.unread {
		return
	}
	i, _ := search(w.items, key)
	w.items = slices.Insert(w.items, i, item{key, value})
	if last := len(w.items) - 1; last == largestRead {
		w.items, w.unread = w.items[:last], w.items[last].key
	}
}

func (w *window) remove(key string) {
	w.store.delete(key)
	delete(w.taken, key)
	if i, found := search(w.items, key); found {
		w.items = slices.Delete(w.items, i, i+1)
	}
}

// floor returns a key at or before every item that is still stored.
func (w *window) floor() string {
	floor := w.unread
	if len(w.items) > 0 {
		floor = w.items[0].key
	}
	for key := range w.taken {
		floor = min(floor, key)
	}
	return floor
}
