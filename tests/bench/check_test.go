package bench

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

var checkResult = regexp.MustCompile(`(?m)^BenchmarkCheck/resources=(\d+)\b.*\s([\d.]+) µs/resource`)

// check runs the benchmark of `holdfast check`, which lives beside the internal package that it measures.
func check(b *testing.B, results *table) {
	cmd := exec.CommandContext(b.Context(), "go", "test", "./provider/pkg/internal/preview", "-run", "^$",
		"-bench", "^BenchmarkCheck$/=(1000|10000)$", "-benchtime", "300ms", "-count", strconv.Itoa(rounds(3)))
	cmd.Dir = harness.Root()
	out, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", out)

	bySize := map[string]sample{}
	for _, match := range checkResult.FindAllStringSubmatch(string(out), -1) {
		var each float64
		_, err := fmt.Sscan(match[2], &each)
		require.NoError(b, err)
		bySize[match[1]] = append(bySize[match[1]], each)
	}
	require.Len(b, bySize, 2, "%s", out)
	results.inform("`holdfast check` per resource at 10,000, against its own at 1,000", microseconds, bySize["1000"], bySize["10000"])
}
