package diskfrontier

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/tidwall/btree/v2"

	"github.com/crawl/crawl/journal"
)

// A store is the database as it will be once every change is durable. Changes
// cannot simply go to Pebble unsynced: its log could then reach the disk before
// the outputs that it vouches for.
type store struct {
	db *pebble.DB
	// open takes changes; sealed is being committed. A nil value deletes its key.
	open, sealed *btree.Map[string, []byte]
	openBytes    int
}

type item struct {
	key   string
	value []byte
}

func newStore(db *pebble.DB) store {
	return store{db: db, open: new(btree.Map[string, []byte]), sealed: new(btree.Map[string, []byte])}
}

// set keeps value, which must not be changed afterwards.
func (s *store) set(key string, value []byte) {
	const nodeBytes = 64
	s.open.Set(key, value)
	s.openBytes += len(key) + len(value) + nodeBytes
}

func (s *store) delete(key string) { s.set(key, nil) }

// get returns nil for a key that is not there.
func (s *store) get(key string) ([]byte, error) {
	if value, ok := s.open.Lookup(key); ok {
		return value, nil
	}
	if value, ok := s.sealed.Lookup(key); ok {
		return value, nil
	}
	value, closer, err := s.db.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer closer.Close()
	return append([]byte{}, value...), nil
}

// scan returns up to limit items with keys in [from, to), and the key to go on from, which is to at the end.
// It may return fewer, even none, before the end.
func (s *store) scan(from, to string, limit int) (items []item, next string, err error) {
	iter, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte(from), UpperBound: []byte(to)})
	if err != nil {
		return nil, "", err
	}
	for ok := iter.First(); ok; ok = iter.Next() {
		if len(items) == limit {
			to = string(iter.Key())
			break
		}
		items = append(items, item{string(iter.Key()), bytes.Clone(iter.Value())})
	}
	if err := iter.Close(); err != nil {
		return nil, "", err
	}

	for _, changes := range []*btree.Map[string, []byte]{s.sealed, s.open} {
		for key, value := range changes.Ascend(from) {
			if key >= to {
				break
			}
			switch i, found := search(items, key); {
			case found && value == nil:
				items = slices.Delete(items, i, i+1)
			case found:
				items[i].value = value
			case value != nil:
				items = slices.Insert(items, i, item{key, value})
			}
			if len(items) > limit {
				items, to = items[:limit], items[limit].key
			}
		}
	}
	return items, to, nil
}

func search(items []item, key string) (int, bool) {
	return slices.BinarySearchFunc(items, key, func(it item, key string) int { return strings.Compare(it.key, key) })
}

// seal starts a new set of changes. The last sealed set must have been written.
func (s *store) seal() {
	s.open, s.sealed, s.openBytes = new(btree.Map[string, []byte]), s.open, 0
}

// write makes sealed changes durable, in one batch. It needs no lock.
func (s *store) write(changes *btree.Map[string, []byte]) (err error) {
	batch := s.db.NewBatch()
	defer batch.Close()
	for key, value := range changes.All() {
		if value == nil {
			err = batch.Delete([]byte(key), nil)
		} else {
			err = batch.Set([]byte(key), value, nil)
		}
		if err != nil {
			return err
		}
	}
	return batch.Commit(pebble.Sync)
}

// A document is a value that is stored as JSON.
type document interface {
	totals | journal.Mark | map[string]string
}

func (s *store) load[T document](key string) (value T, found bool, err error) {
	stored, err := s.get(key)
	if stored != nil {
		err = json.Unmarshal(stored, &value)
	}
	return value, stored != nil, err
}

func (s *store) save[T document](key string, value T) {
	encoded, _ := json.Marshal(value) // no document holds anything that could fail
	s.set(key, encoded)
}
