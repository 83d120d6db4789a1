package bench

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// A sample is one quantity, measured once in each round.
type sample []float64

func (s sample) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// time runs a command, and adds how many seconds it took.
func (s *sample) time(stack *harness.Stack, cmd *exec.Cmd) harness.Result {
	start := time.Now()
	result := stack.Run(cmd)
	*s = append(*s, time.Since(start).Seconds())
	return result
}

// A unit is a symbol, and the number of decimals that are worth showing.
type unit struct {
	symbol   string
	decimals int
}

var (
	seconds      = unit{"s", 2}
	milliseconds = unit{"ms", 0}
	microseconds = unit{"µs", 0}
	mebibytes    = unit{"MiB", 0}
)

func (u unit) format(s sample) string {
	if len(s) == 1 {
		return fmt.Sprintf("%.*f %s (one run)", u.decimals, s[0], u.symbol)
	}
	return fmt.Sprintf("%.[1]*[2]f %[3]s (%.[1]*[4]f–%.[1]*[5]f)", u.decimals, s.median(), u.symbol, slices.Min(s), slices.Max(s))
}

// A table collects the rows of a Markdown table.
type table struct{ rows []string }

func (t *table) add(cells ...string) {
	t.rows = append(t.rows, "| "+strings.Join(cells, " | ")+" |\n")
}

// compare adds a row that meets its target if our median is at most limit times the baseline's.
func (t *table) compare(work string, u unit, baseline, ours sample, limit float64) {
	ratio := ours.median() / baseline.median()
	t.add(work, u.format(baseline), u.format(ours), fmt.Sprintf("%.3f×", ratio), fmt.Sprintf("at most %.2f×", limit), verdict(ratio <= limit))
}

// inform adds a row that has no target.
func (t *table) inform(work string, u unit, baseline, ours sample) {
	t.add(work, u.format(baseline), u.format(ours), fmt.Sprintf("%.3f×", ours.median()/baseline.median()), "", "")
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func (t *table) String() string {
	return "| Work | Baseline | Holdfast | Ratio | Target | Verdict |\n|---|---|---|---|---|---|\n" + strings.Join(t.rows, "")
}

// inTurn runs each contender once a round. The order rotates, so that none always follows the same other.
func inTurn(rounds int, contenders ...func()) {
	for round := range rounds {
		for i := range contenders {
			contenders[(round+i)%len(contenders)]()
		}
	}
}

func TestTableJudgesMedians(t *testing.T) {
	var results table
	results.compare("a", seconds, sample{4, 1, 2}, sample{9, 1, 2.5, 1.5}, 1.03)
	results.compare("b", milliseconds, sample{100}, sample{104}, 1.03)
	assert.Equal(t, []string{
		"| a | 2.00 s (1.00–4.00) | 2.00 s (1.00–9.00) | 1.000× | at most 1.03× | met |\n",
		"| b | 100 ms (one run) | 104 ms (one run) | 1.040× | at most 1.03× | **missed** |\n",
	}, results.rows)
}

func TestContendersTakeTurnsAtGoingFirst(t *testing.T) {
	var order string
	inTurn(3, func() { order += "a" }, func() { order += "b" })
	assert.Equal(t, "abbaab", order)
}
