package check

// A reference is the links to one address that are not known to be fine.
type reference struct {
	address
	fault    *Fault // if the address itself is at fault
	excluded bool
	links    int64

	lastSource  *Source
	occurrences []occurrence // one for each source
	texts       []string
}

// An occurrence is small because a link in a site's footer has one for every page.
type occurrence struct {
	source     *Source
	line, text int32 // text is an index into the reference's texts
}

func (r *reference) add(source *Source, line int, text string) {
	if len(r.texts) == 0 || r.texts[len(r.texts)-1] != text {
		r.texts = append(r.texts, text)
	}
	r.occurrences = append(r.occurrences, occurrence{source, int32(line), int32(len(r.texts) - 1)})
}

// A waitingList is the references whose verdict needs one URL's outcome.
type waitingList struct {
	references   []*reference
	needsAnchors bool
}
