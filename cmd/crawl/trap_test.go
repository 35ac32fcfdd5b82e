//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/crawl/crawl/internal/testweb"
)

func TestKillsDoNotChangeWhereATrapIsCut(t *testing.T) {
	wire, origin := newTripwireOn(t, func(w http.ResponseWriter, r *http.Request) {
		var filters []string
		for i := range 14 {
			chosen := r.URL.Query()
			chosen.Set(fmt.Sprint("f", i), "on")
			filters = append(filters, "/?"+chosen.Encode())
		}
		Links(filters...)(w, r)
	})
	statuses := func(path string) map[string]int {
		byURL := map[string]int{}
		for url, r := range recordsByURL(t, contentsOf(t, path)) {
			byURL[url] = r.Status
		}
		return byURL
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	whole, broken := filepath.Join(dir, "whole.jsonl"), filepath.Join(dir, "broken.jsonl")
	succeed(t, "-o", whole, origin)

	args := []string{"--state", filepath.Join(dir, "state"), "-o", broken, origin}
	for range 10 {
		wire.signalAfter(t, 1+random.Int64N(120), os.Kill, process(t, args...))
	}
	wire.left.Store(0)
	succeed(t, args...)
	assert.Less(t, len(statuses(whole)), 1<<14)
	assert.Equal(t, statuses(whole), statuses(broken))
}
