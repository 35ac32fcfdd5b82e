package main

import (
	"io"
	"testing"
)

// BenchmarkParse is the part of every start that reads the flags.
func BenchmarkParse(b *testing.B) {
	args := []string{"--quiet", "-o", "out.jsonl", "example.com"}
	for b.Loop() {
		if _, err := newParser(&env{stdout: io.Discard, stderr: io.Discard}, func(int) {}, args...).Parse(args); err != nil {
			b.Fatal(err)
		}
	}
}
