package fetch

// Settle lets other bodies be decoded while this one is still held.
func (b *Body) Settle() { b.raw.Settle() }
