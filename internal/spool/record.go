package spool

import "encoding/binary"

// A Record is a sequence of values, to be read back in the same order. Its methods append one.
type Record []byte

// Int appends a number.
func (r Record) Int(n int) Record { return binary.AppendVarint(r, int64(n)) }

// Bool appends a truth value.
func (r Record) Bool(b bool) Record {
	if b {
		return r.Int(1)
	}
	return r.Int(0)
}

// Text appends a string.
func (r Record) Text(s string) Record {
	return append(binary.AppendUvarint(r, uint64(len(s))), s...)
}

// A Reader takes a record's values in turn.
type Reader struct{ rest []byte }

// More reports whether a value is left.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Int takes a number.
func (r *Reader) Int() int {
	n, size := binary.Varint(r.rest)
	r.rest = r.rest[size:]
	return int(n)
}

// Bool takes a truth value.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Text takes a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Bytes takes a string without copying it.
func (r *Reader) Bytes() []byte {
	n, size := binary.Uvarint(r.rest)
	value := r.rest[size:][:n]
	r.rest = r.rest[size+len(value):]
	return value
}
