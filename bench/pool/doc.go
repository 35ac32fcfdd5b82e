// Package pool benchmarks workpool beside pond and ants:
//
//	go test -C bench ./pool -bench . -benchtime 1x -count 10
//
// One iteration is a whole workload on a new pool. Compare the ns/task column.
package pool
