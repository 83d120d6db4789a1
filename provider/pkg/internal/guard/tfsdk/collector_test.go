package tfsdk

import (
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func gcPercentInForce() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyASmallHeapGetsMoreRoom(t *testing.T) {
	for live, percent := range map[uint64]int{0: 300, 4 << 20: 300, 8 << 20: 150, 12 << 20: 100, 1 << 30: 100} {
		assert.Equal(t, percent, gcPercent(live), "%d bytes", live)
	}
}

func TestTheUsersCollectorSettingsStand(t *testing.T) {
	before := gcPercentInForce()
	for _, variable := range []string{"GOGC", "GOMEMLIMIT"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "off")
			PaceCollector()
			assert.Equal(t, before, gcPercentInForce())
		})
	}
}

// Pacing lasts for the life of a process, so the test runs in one of its own.
func TestPacingFollowsTheHeap(t *testing.T) {
	if os.Getenv("TEST_PACING") == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "TEST_PACING=1", "GOGC=", "GOMEMLIMIT=")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	becomes := func(paced bool) {
		require.Eventually(t, func() bool {
			runtime.GC()
			return gcPercentInForce() > 100 == paced
		}, time.Minute, time.Millisecond)
	}
	PaceCollector()
	becomes(true)
	large := make([]byte, 2*headroom)
	becomes(false)
	runtime.KeepAlive(large)
	becomes(true)
}
