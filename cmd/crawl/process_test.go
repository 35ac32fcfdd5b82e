//go:build linux

package main

import (
	"bufio"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/internal/testweb"
)

// A tripwire is a site that says when it has had a number of requests.
type tripwire struct {
	left    atomic.Int64
	tripped chan struct{}
}

func newTripwire(t *testing.T, pages int) (*tripwire, string) { return newTripwireOn(t, Tree(pages)) }

func newTripwireOn(t *testing.T, serve http.HandlerFunc) (*tripwire, string) {
	wire := &tripwire{tripped: make(chan struct{}, 1)}
	return wire, New(Site{"*": func(w http.ResponseWriter, r *http.Request) {
		if wire.left.Add(-1) == 0 {
			wire.tripped <- struct{}{}
		}
		serve(w, r)
	}}).Serve(t)
}

// signalAfter starts the command, and signals it at that request unless it ends first.
func (wire *tripwire) signalAfter(t *testing.T, requests int64, signal os.Signal, cmd *exec.Cmd) (status int) {
	wire.left.Store(requests)
	require.NoError(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // the status says how it ended
	}()
	select {
	case <-wire.tripped:
		_ = cmd.Process.Signal(signal) // it may just have ended
		<-ended
	case <-ended:
	}
	return cmd.ProcessState.ExitCode()
}

func TestKilledAtRandomMomentsItWritesEachURLOnce(t *testing.T) {
	const pages = 1500
	wire, origin := newTripwire(t, pages)
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	args := []string{"--state", filepath.Join(dir, "state"), "-o", filepath.Join(dir, "out.jsonl"), origin}
	for range 15 {
		wire.signalAfter(t, 1+random.Int64N(150), os.Kill, process(t, args...))
	}
	wire.left.Store(0)
	succeed(t, args...)
	assert.Len(t, recordsByURL(t, contentsOf(t, args[3])), pages)
}

func TestAnInterruptLeavesWholeRecords(t *testing.T) {
	wire, origin := newTripwire(t, 1_000_000)
	path := filepath.Join(t.TempDir(), "out.jsonl")
	assert.Equal(t, exitInterrupted, wire.signalAfter(t, 100, os.Interrupt, process(t, "-o", path, origin)))
	assert.GreaterOrEqual(t, len(recordsByURL(t, contentsOf(t, path))), 99)
}

func TestASecondInterruptEndsACrawlThatCannotWrite(t *testing.T) {
	_, origin := newTripwire(t, 1_000_000)
	cmd := process(t, "--with=headers", origin)
	unread, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = unread.Read(make([]byte, 1))
	require.NoError(t, err)
	go func() {
		for cmd.Process.Signal(os.Interrupt) == nil {
		}
	}()
	require.Error(t, cmd.Wait())
	assert.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
}

func TestAClosedPipeStopsTheCrawlQuietly(t *testing.T) {
	_, origin := newTripwire(t, 1_000_000)
	cmd := process(t, origin)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	require.True(t, bufio.NewScanner(pipe).Scan())
	require.NoError(t, pipe.Close())
	require.Error(t, cmd.Wait())
	assert.Empty(t, stderr.String())
}

func TestAFullDiskIsAnError(t *testing.T) {
	r := crawl(t, "-o", "/dev/full", sampleSite)
	assert.Equal(t, exitFailed, r.status)
	assert.Contains(t, r.stderr, "no space left")
}
