package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/crawl/crawl/internal/display"
)

// placesOnTerminal keeps one link in a site's footer from scrolling all else away.
const placesOnTerminal = 10

// Select Graphic Rendition parameters.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
)

func (f Format) paint(style, text string) string {
	if text = display.Plain(text); !f.Colour || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (r *Result) writeText(w io.Writer, format Format) {
	colours := map[Severity]string{Error: red, Warning: yellow}
	for _, p := range r.Problems {
		fmt.Fprintf(w, "%s %s\n  %s\n", format.paint(colours[p.Severity], string(p.Severity)+":"), format.paint(bold, p.URL), display.Plain(p.Reason()))
		shown := p.Findings
		if format.Terminal && len(shown) > placesOnTerminal+1 {
			shown = shown[:placesOnTerminal]
		}
		for _, f := range shown {
			detail := quoted(f.Text)
			if f.Line == 0 && f.Link == f.URL {
				detail = "(a seed)"
			}
			fmt.Fprintln(w, "   ", strings.TrimSpace(display.Plain(f.Place())+"  "+format.paint(faint, detail)))
		}
		if more := int64(len(p.Findings) - len(shown)); more > 0 {
			fmt.Fprintln(w, "   ", format.paint(faint, "and "+display.Count(more)+" more; -o FILE lists them all"))
		}
		fmt.Fprintln(w)
	}
}
