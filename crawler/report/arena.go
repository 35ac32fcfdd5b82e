package report

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

const chunkBytes = 1 << 20

// An arena holds millions of short values in a few large chunks, with no header or rounding for each.
type arena struct{ chunks [][]byte }

// A span names a value in an arena. The zero span is the empty value.
type span struct{ chunk, offset uint32 }

func (a *arena) put[T string | []byte](value T) span {
	if len(value) == 0 {
		return span{}
	}
	need, last := len(value)+binary.MaxVarintLen32, len(a.chunks)-1
	if last < 0 || cap(a.chunks[last])-len(a.chunks[last]) < need {
		a.chunks, last = append(a.chunks, make([]byte, 0, max(need, chunkBytes))), last+1
	}
	at := span{uint32(last + 1), uint32(len(a.chunks[last]))}
	a.chunks[last] = append(binary.AppendUvarint(a.chunks[last], uint64(len(value))), value...)
	return at
}

func (a *arena) bytes(at span) []byte {
	if at.chunk == 0 {
		return nil
	}
	rest := a.chunks[at.chunk-1][at.offset:]
	length, n := binary.Uvarint(rest)
	return rest[n:][:length]
}

func (a *arena) string(at span) string { return string(a.bytes(at)) }

// A phrase is an index into [phrases]. Zero is the empty string.
type phrase int32

// phrases keeps once each of the strings that many URLs or findings share.
type phrases struct {
	arena  arena
	spans  []span
	byHash map[uint64]phrase
}

func (p *phrases) of(text string) phrase {
	if text == "" {
		return 0
	}
	if p.byHash == nil {
		p.byHash = map[uint64]phrase{}
	}
	hash := xxh3.HashString(text)
	if p.byHash[hash] == 0 {
		p.spans = append(p.spans, p.arena.put(text))
		p.byHash[hash] = phrase(len(p.spans))
	}
	return p.byHash[hash]
}

func (p *phrases) text(i phrase) string {
	if i == 0 {
		return ""
	}
	return p.arena.string(p.spans[i-1])
}
