package bench

import (
	"cmp"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

const allRows = "preview,wait,up,foreign,launch,status,start,scale,stale,check"

var (
	rowsFlag   = flag.String("rows", allRows, "what to measure, separated by commas")
	roundsFlag = flag.Uint("rounds", 0, "how often to repeat each measurement, in place of each row's own number")
)

func rounds(usual int) int { return cmp.Or(int(*roundsFlag), usual) }

// BenchmarkTargets fails on a wrong result. A figure that misses its target is only printed as missed.
func BenchmarkTargets(b *testing.B) {
	order, chosen := strings.Split(allRows, ","), strings.Split(*rowsFlag, ",")
	require.Subset(b, order, chosen, "-rows takes any of %s", allRows)
	require.Equal(b, "linux", runtime.GOOS, "the benchmark reads /proc")

	var results table
	// A row that fails leaves the earlier ones worth reading.
	defer func() {
		fmt.Printf("\n%s\nMedians, with the least and the most in brackets. %s, %s/%s, %d cores.\n\n",
			&results, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	}()
	shared := sync.OnceValue(func() *workload { return newWorkload(b) })
	rows := map[string]func(){
		"preview": func() { shared().unchanged(b, &results) },
		"wait":    func() { shared().wait(b, &results) },
		"up":      func() { shared().up(b, &results) },
		"foreign": func() { foreign(b, &results) },
		"launch":  func() { launch(b, &results) },
		"status":  func() { shared().status(b, &results) },
		"stale":   func() { shared().stale(b, &results) },
		"start":   func() { shared().start(b, &results) },
		"scale":   func() { shared().scale(b, &results) },
		"check":   func() { check(b, &results) },
	}
	// The order is fixed, and the rows run once whatever b.N is, because stale changes the stacks for good.
	for _, name := range order {
		if slices.Contains(chosen, name) {
			rows[name]()
		}
	}
}
