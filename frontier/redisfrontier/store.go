package redisfrontier

import (
	"context"
	"crypto/rand"
	"crypto/sha1"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/crawl/crawl/frontier"
)

// format is the version of the keys' layout. A crawl in oldFormat differs only in
// having no packed entries, and is upgraded by the first run. Any other is refused.
const format, oldFormat = "2", "1"

// ErrNoCrawl means that the server has no crawl of the given name.
var ErrNoCrawl = errors.New("there is no crawl")

// keyNames are in the order that lua/store.lua takes them.
var keyNames = [...]string{"meta", "hosts", "states", "seen", "queue", "ready", "leases", "parked", "workers", "notes"}

const metaKey, hostsKey = 0, 1

//go:embed lua
var scripts embed.FS

// A store is one crawl's keys on a server.
type store struct {
	server
	name         string
	keys         []string
	script, sha1 string
}

func newStore(s server, name string) *store {
	st := &store{server: s, name: name}
	for _, key := range keyNames {
		st.keys = append(st.keys, "crawl:{"+name+"}:"+key)
	}
	// With the first line, a full server refuses the script whole rather than
	// midway. With the second, each crawl finds out for itself about a restart.
	st.script = "#!lua\n-- " + name + "\n" + source("store", "hosts", "queue", "workers", "exchange")
	sum := sha1.Sum([]byte(st.script))
	st.sha1 = hex.EncodeToString(sum[:])
	return st
}

func source(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, _ := scripts.ReadFile("lua/" + name + ".lua") // it is embedded
		all.Write(text)
	}
	return all.String()
}

// create makes the crawl unless it exists, and returns its id and how many of its hosts are parked.
func (s *store) create(ctx context.Context, settings map[string]string) (id string, parked int64, err error) {
	given, _ := json.Marshal(settings) // strings cannot fail
	values, err := s.client.Do(ctx, s.client.B().Eval().Script(source("create")).
		Numkeys(int64(len(s.keys))).Key(s.keys...).Arg(format, rand.Text(), string(given), oldFormat).Build()).ToArray()
	if err != nil {
		return "", 0, err
	}
	if len(values) == 0 {
		return "", 0, s.damaged()
	}
	t := tuple{values, &err}
	storedFormat := t.text()
	if err := s.checkFormat(storedFormat); err != nil {
		return "", 0, err
	}
	id, encoded, parked := t.text(), t.text(), t.number()
	var stored map[string]string
	if err != nil || json.Unmarshal([]byte(encoded), &stored) != nil {
		return "", 0, s.damaged()
	}
	if err := frontier.CheckSettings(stored, settings); err != nil {
		return "", 0, refusal{err}
	}
	if storedFormat == oldFormat { // which keeps older builds from joining
		err = s.client.Do(ctx, s.client.B().Hset().Key(s.keys[metaKey]).FieldValue().FieldValue("format", format).Build()).Error()
	}
	return id, parked, err
}

func (s *store) checkFormat(stored string) error {
	if stored == format || stored == oldFormat {
		return nil
	}
	return refusal{fmt.Errorf("the crawl %q is stored in format %q, and this version reads format %q: "+
		"use the version that started it, or another name", s.name, stored, format)}
}

func (s *store) damaged() error {
	return refusal{fmt.Errorf("keys of the crawl %q are gone: they were deleted, evicted, or not kept over a restart; "+
		"set appendonly yes and maxmemory-policy noeviction, and start afresh under another name", s.name)}
}

// exchange makes one attempt at an exchange.
func (s *store) exchange(ctx context.Context, q *request) (reply, error) {
	q.sequence++
	keys := int64(len(s.keys))
	result := s.client.Do(ctx, s.client.B().Evalsha().Sha1(s.sha1).Numkeys(keys).Key(s.keys...).Arg(q.args(false)...).Build())
	// A server forgets its scripts when it restarts, and a promoted replica never had them.
	if errorCode(result.Error()) == "NOSCRIPT" {
		if _, err := s.inspect(ctx); err != nil {
			return reply{}, err
		}
		result = s.client.Do(ctx, s.client.B().Eval().Script(s.script).Numkeys(keys).Key(s.keys...).Arg(q.args(true)...).Build())
	}
	values, err := result.ToArray()
	if err != nil {
		return reply{}, err
	}
	switch r, err := readReply(values); {
	case err != nil:
		return r, refusal{err}
	case r.status == statusDamaged:
		return r, s.damaged()
	default:
		return r, nil
	}
}

func (s *store) stats(ctx context.Context) (frontier.Stats, error) {
	meta, err := s.client.Do(ctx, s.client.B().Hmget().Key(s.keys[metaKey]).Field("format", "counts").Build()).AsStrSlice()
	switch {
	case err != nil:
		return frontier.Stats{}, err
	case meta[0] == "":
		return frontier.Stats{}, refusal{fmt.Errorf("%w named %q", ErrNoCrawl, s.name)}
	}
	return readStats(meta[1]), s.checkFormat(meta[0])
}

func (s *store) hosts(ctx context.Context, each func(string, frontier.Stats)) error {
	const perCall = 1000
	passed := map[string]bool{} // a scan may repeat itself while the hash grows
	for cursor := uint64(0); ; {
		page, err := s.client.Do(ctx, s.client.B().Hscan().Key(s.keys[hostsKey]).Cursor(cursor).Count(perCall).Build()).AsScanEntry()
		if err != nil {
			return err
		}
		for i := 0; i+1 < len(page.Elements); i += 2 {
			if name := page.Elements[i]; !passed[name] {
				passed[name] = true
				each(name, readStats(page.Elements[i+1]))
			}
		}
		if cursor = page.Cursor; cursor == 0 {
			return nil
		}
	}
}
