package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// The collector's pace, as GOGC would give it. A user's own GOGC overrides them all.
const (
	// startingPace puts the first collection off until the heap is about 32 MiB.
	// Several would otherwise run while every host is shaking hands.
	startingPace = 800
	usualPace    = 100
	// frugalPace is for a long list of seeds or an earlier crawl, which stays in memory.
	// At the usual pace the collector would leave as much again for garbage.
	frugalPace = 50
	// packedPace is for a report. What it keeps has hardly a pointer, so collecting often costs little.
	packedPace = 25
)

const (
	manySeeds = 500_000
	// largeHeap is about what --since holds for a million URLs before the crawl starts.
	largeHeap = 48 << 20
)

var collectorPace atomic.Int32

func setCollectorPace(pace int32) {
	if os.Getenv("GOGC") == "" {
		collectorPace.Store(pace)
		debug.SetGCPercent(int(pace))
	}
}

func paceCollectorFor(seeds int) {
	var memory runtime.MemStats
	if runtime.ReadMemStats(&memory); seeds > manySeeds || memory.HeapAlloc > largeHeap {
		setCollectorPace(frugalPace)
	}
}

func putOffFirstCollection() {
	setCollectorPace(startingPace)
	runtime.AddCleanup(new(*byte), func(struct{}) {
		if collectorPace.Load() == startingPace {
			setCollectorPace(usualPace)
		}
	}, struct{}{})
}
