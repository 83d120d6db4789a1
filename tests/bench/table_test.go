package bench

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A sample is one quantity, measured once in each round.
type sample []float64

func (s sample) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// row has the medians without Holdfast and with it, and their ratio.
func row(name string, baseline, ours *contender) string {
	cell := func(unit string, baseline, ours sample) string {
		return fmt.Sprintf("%.2f → %.2f %s, %.2f×", baseline.median(), ours.median(), unit, ours.median()/baseline.median())
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", name,
		cell("s", baseline.wall, ours.wall), cell("s of CPU", baseline.cpu, ours.cpu), cell("GiB", baseline.memory, ours.memory))
}

func TestRatiosAreOfMedians(t *testing.T) {
	baseline := &contender{wall: sample{4, 1, 2}, cpu: sample{2}, memory: sample{1}}
	ours := &contender{wall: sample{9, 1, 3.5, 2.5}, cpu: sample{1}, memory: sample{1}}
	assert.Equal(t, "| a | 2.00 → 3.00 s, 1.50× | 2.00 → 1.00 s of CPU, 0.50× | 1.00 → 1.00 GiB, 1.00× |", row("a", baseline, ours))
}
