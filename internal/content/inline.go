package content

import (
	"bytes"
)

// A mark is the delimiter that goes round a run.
type mark string

const (
	bold     mark = "**"
	italic   mark = "*"
	struck   mark = "~~"
	codeMark mark = "`"
	// verbatim is no delimiter: the run is Markdown already.
	verbatim mark = "verbatim"
)

// A style has one mark at most, since Markdown's rules for nested ones are too frail to rely on.
type style struct {
	mark  mark
	link  string
	image string
}

func (s *style) emphasise(m mark) {
	if s.mark == "" {
		s.mark = m
	}
}

// An inline is the content of the block that is being gathered: collapsed text,
// with a newline for each break, divided into runs of one style.
type inline struct {
	style    style
	text     []byte
	runs     []run
	urlBytes int
	bullet   int // where the marker of a list item in a cell ends
}

type run struct {
	style
	start, end int
}

func (in *inline) add(text string) {
	start := len(in.text)
	in.text = appendCollapsed(grow(in.text, len(text)), text)
	in.endRun(in.style, start)
}

func (in *inline) image(alt, source string) {
	start := len(in.text)
	// The placeholder keeps an image with no alt from being trimmed away.
	in.text = append(appendCollapsed(append(in.text, '!'), alt), '!')
	in.endRun(style{link: in.style.link, image: source}, start)
}

func (in *inline) lineBreak() {
	if n := len(in.text); n > 0 && in.text[n-1] != '\n' && n != in.bullet {
		in.text = append(in.text, '\n')
		in.endRun(style{}, n)
	}
}

func (in *inline) endRun(s style, start int) {
	switch last := len(in.runs) - 1; {
	case start == len(in.text):
	case last >= 0 && in.runs[last].style == s && s.image == "":
		in.runs[last].end = len(in.text)
	default:
		in.runs = append(grow(in.runs, 1), run{s, start, len(in.text)})
		in.urlBytes += len(s.link) + len(s.image)
	}
}

// appendInline appends what has been gathered, and forgets it.
func (w *writer) appendInline(b []byte) []byte {
	in := &w.inline
	text := bytes.TrimRight(in.text, " \n")
	if w.plain {
		b = appendPlain(grow(b, len(text)), text, w.inCell)
	} else {
		e := encoder{out: grow(b, 2*len(text)+in.urlBytes), text: text, inCell: w.inCell, lineStart: !w.inCell && w.heading == 0}
		e.runs(in.runs)
		b = e.out
	}
	*in = inline{style: in.style, text: in.text[:0], runs: emptied(in.runs)}
	return b
}

func appendPlain(b, text []byte, oneLine bool) []byte {
	for {
		line, rest, more := bytes.Cut(text, []byte("\n"))
		b, text = append(b, bytes.TrimRight(line, " ")...), rest
		switch {
		case !more:
			return b
		case oneLine:
			b = append(b, ' ')
		default:
			b = append(b, '\n')
		}
	}
}
