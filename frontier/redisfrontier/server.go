package redisfrontier

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"
)

const (
	// callTimeout is how long a silent server is waited for before a call is made again.
	callTimeout           = 10 * time.Second
	firstPause, longPause = 20 * time.Millisecond, time.Second
	oldestVersion         = 7
)

// passingErrors begin the replies of a server that is starting, busy or failing over.
var passingErrors = []string{"LOADING", "BUSY", "READONLY", "MASTERDOWN", "CLUSTERDOWN", "TRYAGAIN", "NOREPLICAS"}

// A server is a connection, and the knowledge of what its errors mean.
type server struct {
	client rueidis.Client
	// shown is the URL without its secrets.
	shown   string
	logger  *slog.Logger
	sockets *sockets
}

// A refusal is an error that trying again will not cure.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// errorCode returns the first word of an error that the server sent, or "".
func errorCode(err error) string {
	sent, ok := errors.AsType[*rueidis.RedisError](err)
	if !ok {
		return ""
	}
	code, _, _ := strings.Cut(sent.Error(), " ")
	return code
}

func passing(err error) bool {
	if code := errorCode(err); code != "" {
		return slices.Contains(passingErrors, code)
	}
	_, refused := errors.AsType[refusal](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	return !refused && !badCertificate && !errors.Is(err, rueidis.ErrClosing)
}

// explain names the server in an error, and says what to do about it.
func (s *server) explain(err error) error {
	switch code := errorCode(err); {
	case err == nil:
		return nil
	case code == "OOM":
		return fmt.Errorf("%s is out of memory: raise its maxmemory, then run the same command to go on", s.shown)
	case code == "NOAUTH":
		return fmt.Errorf("%s needs a password", s.shown)
	case code == "WRONGPASS":
		return fmt.Errorf("%s refused the user name or password", s.shown)
	case code == "" && passing(err):
		return fmt.Errorf("%s cannot be reached: %w", s.shown, err)
	}
	return fmt.Errorf("%s: %w", s.shown, err)
}

// persist makes a call until it succeeds, fails for good, has failed for as long as patience, or ctx ends.
func (s *server) persist(ctx context.Context, patience time.Duration, call func() error) error {
	var began time.Time
	for pause, warned := firstPause, false; ; pause = min(2*pause, longPause) {
		err := call()
		if began.IsZero() { // only now: the first call may have failed because this process was frozen
			began = time.Now()
		}
		if err == nil && warned {
			s.logger.Warn("the server is back", "server", s.shown)
		}
		if err == nil || !passing(err) || time.Since(began) >= patience {
			return s.explain(err)
		}
		if errorCode(err) == "READONLY" { // the address may lead to the new primary by now
			s.sockets.closeAll()
		}
		if !warned && time.Since(began) >= longPause {
			warned = true
			s.logger.Warn("waiting for the server", "server", s.shown, "cause", err.Error(), "limit", patience)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("%w (%w)", s.explain(err), ctx.Err())
		}
	}
}

// inspect refuses a server that cannot hold a crawl, and reports whether it keeps an append-only file.
// It reads INFO, since hosted servers often forbid CONFIG.
func (s *server) inspect(ctx context.Context) (appendOnly bool, err error) {
	text, err := s.client.Do(ctx, s.client.B().Info().Build()).ToString()
	if errorCode(err) == "NOPERM" { // INFO is among the @dangerous commands
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return judgeInfo(text)
}

func judgeInfo(text string) (appendOnly bool, err error) {
	info := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		info[name] = value
	}
	major, _, _ := strings.Cut(info["redis_version"], ".")
	if n, err := strconv.Atoi(major); err == nil && n < oldestVersion {
		return false, refusal{fmt.Errorf("it is Redis %s, and a crawl needs Valkey or Redis %d or later", info["redis_version"], oldestVersion)}
	}
	// The volatile policies take only keys that expire, and ours never do.
	if policy := info["maxmemory_policy"]; strings.HasPrefix(policy, "allkeys") {
		return false, refusal{fmt.Errorf("its eviction policy %s could drop the crawl's keys: set maxmemory-policy to noeviction", policy)}
	}
	return info["aof_enabled"] != "0", nil
}
