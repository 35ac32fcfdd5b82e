//go:build !unix

package transport

// OpenFileLimit returns ample: this system sets no low limit on descriptors.
func OpenFileLimit(ample int) int { return ample }
