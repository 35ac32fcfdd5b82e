package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/diskfrontier"
	"github.com/crawl/crawl/frontier/redisfrontier"
	"github.com/crawl/crawl/internal/display"
)

// shortestLease leaves time for a renewal to cross a network.
const shortestLease = 500 * time.Millisecond

// passwordVariable keeps a password off the command line. It is the one that redis-cli reads.
const passwordVariable = "REDISCLI_AUTH"

// A Store is the options that say where a crawl is kept.
type Store struct {
	State string         `group:"state" except:"check,audit" placeholder:"DIR|URL" help:"Where the crawl is kept: a folder, to resume after any kind of stop, or redis://HOST, to share it."`
	Name  *string        `group:"state" except:"check,audit,mirror" placeholder:"NAME" help:"Which crawl to share, of those on one server (default: default)."`
	Lease *time.Duration `group:"state" except:"check,audit,mirror,status" placeholder:"D" help:"How long a worker that has died keeps its hosts in a shared crawl (default: 30s)."`
}

// A StoredCrawl is a frontier that outlives the process.
type StoredCrawl interface {
	frontier.Frontier
	io.Closer
}

// Inspect opens the crawl for its Stats and Hosts. It changes nothing, and works while the crawl runs.
func (s *Store) Inspect(ctx context.Context) (StoredCrawl, error) {
	return s.open(ctx, nil, diskfrontier.Inspect)
}

func (s *Store) shared() bool { return strings.Contains(s.State, "://") }

func openStore(j *job) error {
	stored, err := j.spec.open(j.ctx, j.Logger, diskfrontier.Open)
	if err == nil && stored != nil {
		j.settings.Frontier = stored
		j.onClose(stored.Close)
	}
	return err
}

// open returns nil for a crawl that is kept in memory.
func (s *Store) open(ctx context.Context, logger *slog.Logger, openFolder func(string) (*diskfrontier.Frontier, error)) (StoredCrawl, error) {
	switch {
	case s.shared():
		return s.openShared(ctx, logger)
	case s.Name != nil || s.Lease != nil:
		return nil, UsageError{errors.New("--name and --lease are for a crawl shared through --state redis://HOST")}
	case s.State == "":
		return nil, nil
	}
	return openFolder(s.State)
}

func (s *Store) openShared(ctx context.Context, logger *slog.Logger) (StoredCrawl, error) {
	o := redisfrontier.Options{Name: valueOf(s.Name), Lease: valueOf(s.Lease), Password: os.Getenv(passwordVariable), Logger: logger}
	switch {
	case s.Name != nil && o.Name == "": // an unset shell variable must not join the default crawl
		return nil, UsageError{redisfrontier.ErrName}
	case s.Lease != nil && o.Lease < shortestLease:
		return nil, UsageError{fmt.Errorf("--lease must be at least %v", shortestLease)}
	}
	shared, err := redisfrontier.Open(ctx, s.State, o)
	if errors.Is(err, redisfrontier.ErrAddress) || errors.Is(err, redisfrontier.ErrName) {
		err = UsageError{err}
	}
	return shared, err
}

func (s *Store) finishedAlready(stats crawler.Stats) string {
	afresh := fmt.Sprintf("remove %s and the output", s.State)
	if s.shared() {
		afresh = "give another --name"
	}
	return fmt.Sprintf("This crawl is finished, with %s. To start afresh, %s.", display.Plural(stats.Done, "URL"), afresh)
}

func howToResume(s crawler.Stats) string {
	if s.End == crawler.PageLimit {
		return "To go on, run the same command with a higher limit."
	}
	return "To go on, run the same command again."
}
