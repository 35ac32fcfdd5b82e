package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/crawl/crawl/internal/ci"
	"github.com/crawl/crawl/internal/display"
)

// placesOnTerminal keeps one link in a site's footer from scrolling all else away.
const placesOnTerminal = 10

func (r *Result) writeText(w io.Writer, format Format) {
	paint := ci.Painter(format.Colour)
	for _, p := range r.Problems {
		fmt.Fprintf(w, "%s %s\n  %s\n", paint.Level(string(p.Severity)), paint.Bold(p.URL), display.Plain(p.Reason()))
		shown := p.Findings
		if format.Terminal && len(shown) > placesOnTerminal+1 {
			shown = shown[:placesOnTerminal]
		}
		for _, f := range shown {
			detail := quoted(f.Text)
			if f.Line == 0 && f.Link == f.URL {
				detail = "(a seed)"
			}
			fmt.Fprintln(w, "   ", strings.TrimSpace(display.Plain(f.Place())+"  "+paint.Faint(detail)))
		}
		if more := int64(len(p.Findings) - len(shown)); more > 0 {
			fmt.Fprintln(w, "   ", paint.Faint("and "+display.Count(more)+" more; -o FILE lists them all"))
		}
		fmt.Fprintln(w)
	}
}
