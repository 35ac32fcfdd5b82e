package crawler

import "strings"

// maxTitle is far above any real title. One that is never closed takes in the whole page, and every record and file would repeat it.
const maxTitle = 64 << 10

// maxWritten is the most of a link that is resolved. Escaping can make one nine times as long.
const maxWritten = 1 << 20

func boundedTitle(title string) string {
	if len(title) <= maxTitle {
		return title
	}
	return strings.Clone(strings.ToValidUTF8(title[:maxTitle], ""))
}
