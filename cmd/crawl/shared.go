package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/crawl/crawl/frontier/redisfrontier"
)

// shortestLease leaves time for a renewal to cross a network.
const shortestLease = 500 * time.Millisecond

// passwordVariable keeps a password off the command line. It is the one that redis-cli reads.
const passwordVariable = "REDISCLI_AUTH"

type sharedFlags struct {
	Name  *string        `group:"state" except:"check,mirror" placeholder:"NAME" help:"Which crawl to share, of those on one server (default: default)."`
	Lease *time.Duration `group:"state" except:"check,mirror,status" placeholder:"D" help:"How long a worker that has died keeps its hosts in a shared crawl (default: 30s)."`
}

// refuseUnshared is for a crawl with no server, which would silently ignore these flags.
func (f *sharedFlags) refuseUnshared() error {
	if f.Name != nil || f.Lease != nil {
		return usageError{errors.New("--name and --lease are for a crawl shared through --state redis://HOST")}
	}
	return nil
}

func (f *sharedFlags) openShared(e *env, address string) (store, error) {
	o := redisfrontier.Options{Password: os.Getenv(passwordVariable), Logger: e.logger}
	if f.Name != nil {
		if o.Name = *f.Name; o.Name == "" { // an unset shell variable must not join the default crawl
			return nil, usageError{redisfrontier.ErrName}
		}
	}
	if f.Lease != nil {
		if o.Lease = *f.Lease; o.Lease < shortestLease {
			return nil, usageError{fmt.Errorf("--lease must be at least %v", shortestLease)}
		}
	}
	shared, err := redisfrontier.Open(e.ctx, address, o)
	switch {
	case errors.Is(err, redisfrontier.ErrAddress), errors.Is(err, redisfrontier.ErrName):
		return nil, usageError{err}
	case err != nil:
		return nil, err
	}
	return shared, nil
}
