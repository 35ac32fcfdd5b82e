// Package console is what the command shows a person: messages and a live progress
// line, with text from pages kept inert.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/crawl/crawl/internal/display"
)

const eraseLine = "\r\x1b[K"

// Plain makes text from a page safe to show.
func Plain(text string) string { return display.Plain(text) }

// Width returns a terminal's width in columns, or 0 if w is not a terminal.
func Width(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// A Console writes to standard error, keeping a status line below all else.
type Console struct {
	mu     sync.Mutex
	w      io.Writer
	status string
}

// New returns a console on w.
func New(w io.Writer) *Console { return &Console{w: w} }

// Say prints a message, each line of it made plain.
func (c *Console) Say(message string) {
	var text strings.Builder
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintln(&text, Plain(line))
	}
	_, _ = io.WriteString(c.Above(c.w), text.String()) // there is nowhere left to report a failure
}

// Above returns a writer to the same screen whose whole lines go above the status line.
func (c *Console) Above(w io.Writer) io.Writer { return above{c, w} }

type above struct {
	c *Console
	w io.Writer
}

func (a above) Write(lines []byte) (int, error) {
	a.c.mu.Lock()
	defer a.c.mu.Unlock()
	if a.c.status != "" {
		fmt.Fprint(a.c.w, eraseLine)
		defer fmt.Fprint(a.c.w, a.c.status)
	}
	return a.w.Write(lines)
}

func (c *Console) setStatus(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if line != c.status {
		c.status = line
		fmt.Fprint(c.w, eraseLine, line)
	}
}
