package frontier

import (
	"encoding/binary"
	"errors"
	"strings"
)

// An Entry is a URL to visit.
type Entry struct {
	URL  string
	Host string
	// Key is a hash that identifies the URL among those of its host.
	Key      uint64
	Referrer string
	// Chain holds the keys of the URLs that redirected here, oldest first.
	Chain []uint64
	// Data belongs to the crawler's caller.
	Data []byte
	// Ticket is set by [Lease.Next], for the backend to know the entry by. No
	// two entries that one lease has out share a ticket.
	Ticket   uint64
	Depth    int
	Attempts int
	// Priority orders a host's entries: higher goes first.
	Priority int16
	// Kind and Flags belong to the crawler.
	Kind, Flags uint8
	// Packed says that Data also holds a request, in a form that the crawler knows.
	Packed bool
	// IfSeen says what adding does when the key has been seen. It is not stored.
	IfSeen IfSeen
}

// IfSeen is a policy for adding an entry whose key has been seen.
type IfSeen uint8

const (
	// Drop ignores the entry.
	Drop IfSeen = iota
	// Promote lets the entry take the place of the one that was first added,
	// if that is deeper and has not been handed out.
	Promote
	// Repeat queues the entry all the same.
	Repeat
)

// packedMark is added to the stored attempts of a packed entry. A reader of
// format 1 refuses so large a number, where it would otherwise send a GET.
const packedMark = 1 << 31

// AppendEntry appends the stored form of e, which leaves out Host, Ticket and
// IfSeen. The form is part of every backend's format: it may grow, but never change.
func AppendEntry(b []byte, e *Entry) []byte {
	b = binary.LittleEndian.AppendUint64(b, e.Key)
	b = binary.LittleEndian.AppendUint16(b, uint16(e.Priority))
	b = append(b, e.Kind, e.Flags)
	shared := commonPrefix(e.URL, e.Referrer) // most links stay on their site
	attempts := uint64(e.Attempts)
	if e.Packed {
		attempts += packedMark
	}
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(e.Depth)), attempts)
	for _, n := range [...]int{len(e.URL), shared, len(e.Referrer) - shared, len(e.Data), len(e.Chain)} {
		b = binary.AppendUvarint(b, uint64(n))
	}
	b = append(append(append(b, e.URL...), e.Referrer[shared:]...), e.Data...)
	for _, key := range e.Chain {
		b = binary.LittleEndian.AppendUint64(b, key)
	}
	return b
}

var errDamaged = errors.New("frontier: a stored entry is damaged")

// ReadEntry decodes the entry at the start of b, for the given host, and
// returns its length. The entry shares no memory with b.
func ReadEntry(b []byte, host string) (Entry, int, error) {
	const fixed = 12
	if len(b) < fixed {
		return Entry{}, 0, errDamaged
	}
	var counts [7]int
	at, packed := fixed, false
	for i := range counts {
		n, size := binary.Uvarint(b[at:])
		if size <= 0 || n >= packedMark {
			if size <= 0 || i != 1 || n >= 2*packedMark {
				return Entry{}, 0, errDamaged
			}
			packed, n = true, n-packedMark
		}
		counts[i], at = int(n), at+size
	}
	urlLen, shared, restLen, dataLen, chainLen := counts[2], counts[3], counts[4], counts[5], counts[6]
	if shared > urlLen || int64(urlLen)+int64(restLen)+int64(dataLen)+8*int64(chainLen) > int64(len(b)-at) {
		return Entry{}, 0, errDamaged
	}

	var both strings.Builder // one allocation serves the URL and the referrer
	both.Grow(urlLen + shared + restLen)
	both.Write(b[at : at+urlLen])
	both.Write(b[at : at+shared])
	both.Write(b[at+urlLen : at+urlLen+restLen])
	at += urlLen + restLen
	e := Entry{
		URL: both.String()[:urlLen], Referrer: both.String()[urlLen:], Host: host,
		Key: binary.LittleEndian.Uint64(b), Priority: int16(binary.LittleEndian.Uint16(b[8:])),
		Kind: b[10], Flags: b[11], Depth: counts[0], Attempts: counts[1], Packed: packed,
	}
	e.Data = append(e.Data, b[at:at+dataLen]...)
	at += dataLen
	for range chainLen {
		e.Chain = append(e.Chain, binary.LittleEndian.Uint64(b[at:]))
		at += 8
	}
	return e, at, nil
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
