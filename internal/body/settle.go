package body

// Settle stops counting a decoded body against the room, for a caller that bounds it from here on. It stays valid.
func (b *Body) Settle() { b.unhold() }
