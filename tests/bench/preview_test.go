package bench

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// previews holds what one contender's previews took, what its plugin used in them, and the memory of the plugin's parent.
type previews struct{ wall, cpu, memory, parent sample }

// run times a preview, and returns its output.
func (p *previews) run(b *testing.B, s *harness.Stack, args ...string) harness.Result {
	require.NoError(b, os.RemoveAll(meterLog(s)))
	result := p.wall.time(s, s.Command(append([]string{"preview"}, args...)...)).Succeeds()

	// The engine may start the plugin more than once, as it does for a schema that is not in its cache.
	var cpu, peak, parentPeak float64
	log, err := os.ReadFile(meterLog(s))
	require.NoError(b, err)
	for line := range strings.Lines(string(log)) {
		var micros, kibibytes, parent float64
		_, err := fmt.Sscan(line, &micros, &kibibytes, &parent)
		require.NoError(b, err)
		cpu, peak, parentPeak = cpu+micros/1e6, max(peak, kibibytes/1024), max(parentPeak, parent/1024)
	}
	p.cpu, p.memory, p.parent = append(p.cpu, cpu), append(p.memory, peak), append(p.parent, parentPeak)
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
	var stock, ours, proxied, shimmed previews
	inTurn(rounds(9), contender(&stock, w.stock), contender(&ours, w.ours),
		contender(&proxied, underRun(b, w.stock)), contender(&shimmed, afterInit(b, w.stock)))

	results.compare("Preview of 1,000 unchanged resources", seconds, stock.wall, ours.wall, 1.03)
	results.compare("The same, stock plugin under `holdfast run`", seconds, stock.wall, proxied.wall, 1.05)
	results.compare("The same, stock plugin after `holdfast init`", seconds, stock.wall, shimmed.wall, 1.05)
	results.compare("The proxy's peak memory, against the stock plugin's", mebibytes, stock.memory, proxied.parent, 0.50)
	results.compare("The plugin's CPU time in that preview", seconds, stock.cpu, ours.cpu, 0.70)
	results.compare("The plugin's peak memory in that preview", mebibytes, stock.memory, ours.memory, 1.25)
}

func TestSummaryReadsEveryKindOfStep(t *testing.T) {
	require.Equal(t, map[string]int{"to create": 1, "to update": 2, "to replace": 10, "unchanged": 991},
		summary("Resources:\n    + 1 to create\n    ~ 2 to update\n    +-10 to replace\n    13 changes. 991 unchanged\n"))
}
