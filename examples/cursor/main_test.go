package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

const (
	asCommand    = "CURSOR_TEST_AS_COMMAND"
	pages        = 400
	itemsPerPage = 3
)

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// api serves the items, and tells onPage of each page that is asked for.
func api(onPage func(n int)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var asked map[string]string
		if r.Method != http.MethodPost || r.Header.Get("Authorization") != "Bearer key" || json.NewDecoder(r.Body).Decode(&asked) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		n, _ := strconv.Atoi(asked["cursor"]) // the first page is 0
		onPage(n)
		next := ""
		if n+1 < pages {
			next = strconv.Itoa(n + 1)
		}
		fmt.Fprintf(w, `{"items": [{"id": %d}, {"id": %d}, {"id": %d}], "next": %q}`, n*itemsPerPage, n*itemsPerPage+1, n*itemsPerPage+2, next)
	}
}

func requireEachItemOnce(t *testing.T, path string) {
	t.Helper()
	var want strings.Builder
	for id := range pages * itemsPerPage {
		fmt.Fprintf(&want, "{\"id\":%d}\n", id)
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want.String(), string(written))
}

func TestAPageThatComesBackWrongIsAskedForAgain(t *testing.T) {
	t.Setenv("API_TOKEN", "key")
	good := api(func(int) {})
	origin := testweb.New(testweb.Site{"/items": testweb.InTurn(good, testweb.HTML("Try later"), good, testweb.Reply(503, ""), good)}).Serve(t)
	path := filepath.Join(t.TempDir(), "items.jsonl")
	require.NoError(t, run(t.Context(), origin+"/items", t.TempDir(), path))
	requireEachItemOnce(t, path)
}

func TestKilledAtRandomItEndsWithEachItemOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var mu sync.Mutex
	var crawl *exec.Cmd
	killFrom, kills := 0, 0
	origin := testweb.New(testweb.Site{"/items": api(func(n int) {
		mu.Lock()
		defer mu.Unlock()
		if process := crawl.Process; n >= killFrom { // the crawl goes on meanwhile, so the kill finds it at any step
			killFrom = n + 1 + random.IntN(30)
			time.AfterFunc(time.Duration(random.Int64N(int64(2*time.Millisecond))), func() { _ = process.Kill() })
		}
	})}).Serve(t)

	dir, path := t.TempDir(), filepath.Join(t.TempDir(), "items.jsonl")
	for ; ; kills++ {
		var stderr strings.Builder
		mu.Lock()
		crawl = exec.CommandContext(t.Context(), os.Args[0], origin+"/items", dir, path)
		crawl.Env, crawl.Stderr = append(os.Environ(), asCommand+"=1", "API_TOKEN=key"), &stderr
		err := crawl.Start()
		mu.Unlock()
		require.NoError(t, err)
		if crawl.Wait() == nil {
			break
		}
		require.Empty(t, stderr.String(), "it failed, and was not killed")
	}
	t.Logf("killed %d times", kills)
	assert.Positive(t, kills)
	requireEachItemOnce(t, path)
}
