package trap

// A filter is a Bloom filter of hashes. The zero value is empty.
type filter struct {
	Bits  []byte `json:"bits,omitempty"`
	Count int    `json:"count,omitempty"`
}

// With bitsPerItem and probes, a full filter mistakes one new hash in sixty for a known one.
const bitsPerItem, probes = 10, 3

func (f *filter) has(hash uint64) bool {
	for i := range probes {
		if bit := f.bit(hash, i); len(f.Bits) == 0 || f.Bits[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

func (f *filter) bit(hash uint64, probe int) uint64 {
	return (hash >> (8 + 18*probe)) % uint64(max(1, 8*len(f.Bits)))
}

// add reports whether the hash is new. The filter has size bytes.
func (f *filter) add(hash uint64, size int) (isNew bool) {
	if f.has(hash) {
		return false
	}
	if len(f.Bits) == 0 {
		f.Bits = make([]byte, size)
	}
	for i := range probes {
		bit := f.bit(hash, i)
		f.Bits[bit/8] |= 1 << (bit % 8)
	}
	f.Count++
	return true
}

func (f *filter) full() bool { return f.Count > 0 && f.Count >= 8*len(f.Bits)/bitsPerItem }

func (f *filter) clear() {
	clear(f.Bits)
	f.Count = 0
}
