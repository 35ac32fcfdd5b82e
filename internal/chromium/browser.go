package chromium

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
)

const (
	startLimit = time.Minute
	// outputGrace bounds the wait for a stray child that holds the browser's standard error.
	outputGrace   = time.Second
	keptOutput    = 16 << 10
	shownOutput   = 1 << 10
	profilePrefix = "crawl-browser-"
)

// ErrSandbox means that the browser cannot start its sandbox, as in many containers.
var ErrSandbox = errors.New("the browser's sandbox cannot start here")

// A Browser is a running Chromium with a profile folder of its own.
type Browser struct {
	*conn
	cmd     *exec.Cmd
	janitor *janitor
	output  tail
	close   func() error
}

// Start runs the browser at an absolute path, and returns once it answers. ctx bounds only the start.
func Start(ctx context.Context, path string, noSandbox bool) (*Browser, error) {
	noSandbox = noSandbox || os.Geteuid() == 0 // Chromium does not start as root with one
	b, err := launch(path, noSandbox)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", path, err)
	}
	limited, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	if _, err = b.Root().Call(limited, browser.GetVersion, cdp.Empty{}); err == nil {
		return b, nil
	}
	_ = b.Close() // the failure to start matters more
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	output := b.output.String()
	if !noSandbox && blamesSandbox(output) {
		return nil, fmt.Errorf("%s: %w", path, ErrSandbox)
	}
	return nil, fmt.Errorf("%s did not start as a headless Chromium (%s): %s", path, b.cmd.ProcessState, output[max(0, len(output)-shownOutput):])
}

// blamesSandbox knows how Chromium says that it may not make namespaces, or has no helper to make them.
func blamesSandbox(output string) bool {
	return slices.ContainsFunc([]string{"No usable sandbox", "SUID sandbox helper", "Failed to move to new namespace", "sandbox/linux/"},
		func(words string) bool { return strings.Contains(output, words) })
}

func launch(path string, noSandbox bool) (*Browser, error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirCommands.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commands.Close())
	}
	defer theirReplies.Close()

	b := &Browser{conn: newConn(replies, commands)}
	b.close = sync.OnceValue(b.shutDown)
	if b.janitor, err = hireJanitor(); err == nil {
		b.cmd = exec.Command(path, flags(b.janitor.profile, noSandbox)...)
		b.cmd.Dir, b.cmd.Stderr, b.cmd.WaitDelay = b.janitor.profile, &b.output, outputGrace
		err = b.janitor.start(b.cmd, theirCommands, theirReplies)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close kills the browser, and removes its profile. It may be called more than once.
func (b *Browser) Close() error { return b.close() }

func (b *Browser) shutDown() (err error) {
	if b.janitor != nil {
		err = b.janitor.finish(b.cmd)
	}
	b.hangUp()
	return err
}

// A tail keeps the end of what is written to it, where a program says why it gave up.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-keptOutput):]
	return len(p), nil
}

func (t *tail) String() string {
	if words := strings.Fields(string(t.kept)); len(words) > 0 {
		return strings.Join(words, " ")
	}
	return "it printed nothing"
}
