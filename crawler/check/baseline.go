package check

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawl/crawl/internal/display"
	"github.com/crawl/crawl/internal/spool"
)

const (
	longestFinding = 16 << 20
	fixedShown     = 10
)

// A Known is what tells one finding from another, wherever its line has moved.
type Known struct {
	// Rule is empty for a check's finding.
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Page     string   `json:"page"`
	URL      string   `json:"url"`
}

// A Baseline is the findings of an earlier run. A nil Baseline has none.
type Baseline struct {
	findings spool.Spool
	states   map[uint64]knownState
	leftOut  int64
	// undecided has the pages and links that this run has not judged.
	undecided map[uint64]bool
}

type knownState struct{ wasError, seen bool }

// ReadBaseline reads findings in JSON Lines. identify may clear the fields that do not tell
// findings apart, or refuse a finding. If it is nil, the findings must be a check's.
func ReadBaseline(r io.Reader, identify func(*Known) error) (*Baseline, error) {
	if identify == nil {
		identify = refuseAudit
	}
	b := &Baseline{states: map[uint64]knownState{}, undecided: map[uint64]bool{}}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, longestFinding)
	for number := 1; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var k Known
		if json.Unmarshal(lines.Bytes(), &k) != nil || k.Severity == "" || k.Page == "" {
			return nil, fmt.Errorf("line %d is not a finding: a baseline is an earlier run's output under --format jsonl", number)
		}
		if err := identify(&k); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		state, repeated := b.states[k.key()]
		if b.states[k.key()] = (knownState{wasError: state.wasError || k.Severity == Error}); !repeated {
			b.findings.Add(spool.Record{}.Text(k.Rule).Text(k.Page).Text(k.URL))
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return b, b.findings.Err()
}

func refuseAudit(k *Known) error {
	if k.Rule != "" {
		return fmt.Errorf("the finding of %s is an audit's, and check needs a baseline that check wrote", k.Rule)
	}
	return nil
}

func (k Known) key() uint64 {
	return xxh3.HashString(k.Rule + " " + k.Page + " " + display.Plain(k.URL))
}

// Has reports whether a finding is known, and notes that it still stands. One that has become an error is new.
func (b *Baseline) Has(k Known) bool {
	if b == nil {
		return false
	}
	state, known := b.states[k.key()]
	if !known {
		return false
	}
	b.states[k.key()] = knownState{state.wasError, true}
	if k.Severity == Error && !state.wasError {
		return false
	}
	b.leftOut++
	return true
}

func (b *Baseline) leaveOpen(page, link string) {
	if b != nil {
		b.undecided[Known{Page: page, URL: link}.key()] = true
	}
}

// Summary counts the findings that were left out, and names those that are fixed. A
// finding that did not come again is fixed if judged says that this run would have found it.
func (b *Baseline) Summary(judged func(Known) bool) string {
	var fixed int64
	var shown strings.Builder
	for r := range b.findings.All() {
		k := Known{Rule: r.Text(), Page: r.Text(), URL: r.Text()}
		if b.states[k.key()].seen || b.undecided[Known{Page: k.Page, URL: k.URL}.key()] || !judged(k) {
			continue
		}
		if fixed++; fixed <= fixedShown {
			fmt.Fprintf(&shown, "\n  %s on %s", strings.TrimSpace(k.Rule+" "+k.URL), k.Page)
		}
	}
	summary := fmt.Sprintf("Left out %s.", display.Plural(b.leftOut, "known finding"))
	if fixed > fixedShown {
		fmt.Fprintf(&shown, "\n  and %s more", display.Count(fixed-fixedShown))
	}
	if fixed > 0 {
		summary += fmt.Sprintf("\nFixed since the baseline: %s.%s", display.Plural(fixed, "finding"), &shown)
	}
	return summary
}

// Close removes the temporary file that a large baseline has made.
func (b *Baseline) Close() error { return b.findings.Close() }
