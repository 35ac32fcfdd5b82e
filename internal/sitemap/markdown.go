package sitemap

import (
	"bytes"
	"io"
	"regexp"
	"strings"
)

// IsLLMSTxt reports whether a URL names an llms.txt (llmstxt.org), or a variant such as llms-full.txt.
func IsLLMSTxt(url string) bool {
	path, _, _ := strings.Cut(url, "?")
	name := path[strings.LastIndexByte(path, '/')+1:]
	return strings.HasPrefix(name, "llms") && strings.HasSuffix(name, ".txt")
}

// markdownLink matches code and images, which are passed over, and then the forms of a link, which each have a group.
// A Markdown parser would hold a tree of the whole file, and take quadratic time over a hostile one.
var markdownLink = regexp.MustCompile("`[^`]*`" + `|!\[[^\]]*\]\([^)]*\)` +
	`|\]\(\s*<([^<>]+)>|\]\(\s*((?:[^\s()]|\([^\s()]*\))+)|<(https?://[^\s<>]+)>|^\s*\[[^\]^]+\]:\s*<?([^\s<>]+)|^[\s*-]*(https?://\S*[^\s:])`)

// readMarkdown delivers the links outside code. Text that has neither a heading first nor a link is something else.
func readMarkdown(r io.Reader, out *output) error {
	text, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	fenced := false
	for line := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '\r' }) {
		line = bytes.TrimSpace(line)
		if bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~")) {
			fenced = !fenced
		} else if !fenced && len(line) <= maxLine && bytes.ContainsAny(line, "]:") {
			if err := deliverLinks(line, out); err != nil {
				return err
			}
		}
	}
	if out.count == 0 && !bytes.HasPrefix(text, []byte("#")) {
		return ErrNotSitemap
	}
	return nil
}

func deliverLinks(line []byte, out *output) error {
	for _, groups := range markdownLink.FindAllSubmatch(line, -1) {
		if err := out.deliver(appendUnescaped(nil, bytes.Join(groups[1:], nil)), false); err != nil {
			return err
		}
	}
	return nil
}
