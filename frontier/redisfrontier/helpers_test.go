package redisfrontier

import (
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/internal/drive"
	"github.com/crawl/crawl/internal/redistest"
)

// shortLease is for a worker whose leases are meant to run out. The server's clock cannot be faked.
const shortLease = 600 * time.Millisecond

var entry = drive.Entry

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t testing.TB, url string, o Options) *Frontier {
	t.Helper()
	f, err := Open(t.Context(), url, o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f
}

// join starts a worker.
func join(t *testing.T, url string, o Options, run frontier.Options) *drive.Driver {
	t.Helper()
	d := &drive.Driver{T: t, Frontier: open(t, url, o)}
	require.NoError(t, d.Start(t.Context(), run))
	return d
}

func joinPlain(t *testing.T, url string) *drive.Driver {
	t.Helper()
	return join(t, url, Options{}, frontier.Options{})
}

func die(d *drive.Driver) { require.NoError(d.T, d.Frontier.(*Frontier).Close()) }

func done(e frontier.Entry, found ...frontier.Entry) frontier.Change {
	return frontier.Change{Outcome: frontier.Done, Entry: e, Found: found}
}

func pages(host string, n int) (entries []frontier.Entry) {
	for i := range n {
		entries = append(entries, entry(host, fmt.Sprint("/", i), 0))
	}
	return entries
}

func notesOf(d *drive.Driver) (notes []string) {
	require.NoError(d.T, d.Notes(0, func(note string) { notes = append(notes, note) }))
	return notes
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 20*time.Second, 5*time.Millisecond)
}

// A link is a faulty network between one worker and the server.
type link struct {
	URL string
	// While down is set, nothing passes. loseReplies counts down the replies to scripts that are to be lost.
	down        atomic.Bool
	loseReplies atomic.Int64
}

func newLink(t *testing.T, server *redistest.Server) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &link{URL: "redis://" + listener.Addr().String()}
	var relays sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		relays.Wait()
	})
	relays.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server.Address)
			if err != nil {
				near.Close()
				continue
			}
			relays.Go(func() { l.relay(far, near, false) })
			relays.Go(func() { l.relay(near, far, true) })
		}
	})
	return l
}

func (l *link) relay(to io.WriteCloser, from io.ReadCloser, replies bool) {
	defer to.Close()
	defer from.Close()
	buf := make([]byte, 64<<10)
	for {
		n, err := from.Read(buf)
		if err != nil || l.down.Load() {
			return
		}
		if replies && buf[0] == '*' && l.loseReplies.Load() > 0 {
			l.loseReplies.Add(-1)
			return
		}
		if _, err := to.Write(buf[:n]); err != nil {
			return
		}
	}
}
