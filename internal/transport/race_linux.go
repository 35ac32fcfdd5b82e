//go:build race

package transport

// raceEnabled adds an empty ordinary system call to each raw one, since only
// those tell the race detector that a response follows its request.
const raceEnabled = true
