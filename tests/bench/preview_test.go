package bench

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// previews holds what one contender's previews took, and what its plugin used in them.
type previews struct{ wall, cpu, memory sample }

// run times a preview, and returns its output.
func (p *previews) run(b *testing.B, s *harness.Stack, args ...string) harness.Result {
	require.NoError(b, os.RemoveAll(meterLog(s)))
	start := time.Now()
	result := s.Pulumi(append([]string{"preview"}, args...)...).Succeeds()
	p.wall = append(p.wall, time.Since(start).Seconds())

	// The engine may start the plugin more than once, as it does for a schema that is not in its cache.
	var cpu, peak float64
	for line := range strings.Lines(s.ReadFile("meter.log")) {
		var micros, kibibytes float64
		_, err := fmt.Sscan(line, &micros, &kibibytes)
		require.NoError(b, err)
		cpu, peak = cpu+micros/1e6, max(peak, kibibytes/1024)
	}
	p.cpu, p.memory = append(p.cpu, cpu), append(p.memory, peak)
	return result
}

var summaryLine = regexp.MustCompile(`(?m)^ +(?:[-+~=]+ ?)?(?:\d+ changes?\. )?(\d+) (unchanged|to [a-z]+)$`)

// summary returns the counts at the end of a preview. The stack is one of the unchanged.
func summary(output string) map[string]int {
	counts := map[string]int{}
	for _, match := range summaryLine.FindAllStringSubmatch(output, -1) {
		counts[match[2]], _ = strconv.Atoi(match[1])
	}
	return counts
}

func (w *workload) unchanged(b *testing.B, results *table) {
	contender := func(p *previews, s *harness.Stack) func() {
		return func() {
			w.neutron.take()
			result := p.run(b, s).NeverSays("holdfast: ")
			require.Equal(b, map[string]int{"unchanged": resources + 1}, summary(result.Stdout), result.Text())
			require.Empty(b, w.neutron.take(), "an unchanged preview must not call the cloud")
		}
	}
	var stock, ours, proxied previews
	inTurn(rounds(9), contender(&stock, w.stock), contender(&ours, w.ours), contender(&proxied, w.stock.Through(harness.Holdfast(b), "run", "--")))

	results.compare("Preview of 1,000 unchanged resources", seconds, stock.wall, ours.wall, 1.03)
	results.compare("The same, stock plugin through the proxy", seconds, stock.wall, proxied.wall, 1.10)
	results.compare("The plugin's CPU time in that preview", seconds, stock.cpu, ours.cpu, 0.70)
	results.compare("The plugin's peak memory in that preview", mebibytes, stock.memory, ours.memory, 1.25)
}

func TestSummaryReadsEveryKindOfStep(t *testing.T) {
	require.Equal(t, map[string]int{"to create": 1, "to update": 2, "to replace": 10, "unchanged": 991},
		summary("Resources:\n    + 1 to create\n    ~ 2 to update\n    +-10 to replace\n    13 changes. 991 unchanged\n"))
}
