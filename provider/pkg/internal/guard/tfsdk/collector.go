package tfsdk

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how much garbage may gather between collections. By default Go allows as much as is live.
// A plugin keeps a few megabytes and each Diff leaves hundreds of kilobytes behind, so it would collect
// every few resources. A plugin that keeps more than this gets the default.
const headroom = 12 << 20

// PaceCollector grants the headroom from now on, unless the user has settings of their own.
func PaceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace(struct{}{})
	}
}

// pace sets the percentage for the present heap, and runs again after the next collection.
func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	// Of a type with a pointer, because the runtime packs other small objects together.
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

func gcPercent(live uint64) int {
	// Go already treats a smaller heap as one of this size.
	const leastHeap = 4 << 20
	return int(max(100, 100*headroom/max(live, leastHeap)))
}
