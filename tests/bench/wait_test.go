package bench

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// wait times the Check and Diff of one resource after another, as the engine makes them. The contenders take turns
// at every resource, so that the machine's changes of speed cancel out.
func (w *workload) wait(b *testing.B, results *table) {
	// What `holdfast run` puts in a plugin's place.
	shim := filepath.Join(b.TempDir(), "pulumi-resource-openstack")
	require.NoError(b, os.Symlink(harness.Holdfast(b), shim))
	require.NoError(b, os.WriteFile(shim+".holdfast", []byte(harness.Stock(b)), 0o600))

	var plugins []*plugin
	contender := func(waits *sample, binary string) func() {
		p := newDriver(b, w.stock.With("RELAY_PLUGIN="+harness.Stock(b)), binary).start()
		plugins = append(plugins, p)
		return func() {
			began := time.Now()
			require.NoError(b, p.plan(len(*waits)))
			*waits = append(*waits, float64(time.Since(began).Microseconds()))
		}
	}
	defer func() {
		for _, p := range plugins {
			p.stop()
		}
	}()
	var direct, relayed, proxied sample
	inTurn(2*resources, contender(&direct, harness.Stock(b)), contender(&relayed, harness.Build(b, "./tests/bench/relay")), contender(&proxied, shim))

	results.inform("Wait for one resource's Check and Diff, behind the proxy", microseconds, direct, proxied)
	results.inform("The same behind a relay that only copies bytes", microseconds, direct, relayed)
	results.inform("The proxy's memory by then, without the program's file", mebibytes, sample{plugins[0].size("RssAnon")}, sample{plugins[2].size("RssAnon")})
}
