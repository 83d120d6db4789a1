package proxytest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-iac/holdfast/examples/internal/harness"
)

// BenchmarkPreview reports how much longer a preview of 1,000 unchanged resources takes through the proxy. It
// alternates the two ways, so that both meet the same load.
func BenchmarkPreview(b *testing.B) {
	s := newStack(b)
	s.Install("pf", "1.0.0", harness.Build(b, "./examples/internal/fixture/pf"))
	var program strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&program, "disk%d: {type: \"pf:index:Volume\", properties: {label: l, format: XFS, tier: t, zone: z}}\n", i)
	}
	s.Program(program.String())
	s.With("PULUMI_SKIP_CHECKPOINTS=true", "PULUMI_EXPERIMENTAL=true").Up().Succeeds()
	s.Stack = s.Without("GOGC")

	timed := func(s *harness.Stack) float64 {
		start := time.Now()
		s.Pulumi("preview", "--expect-no-changes").Succeeds()
		return time.Since(start).Seconds()
	}
	var direct, proxied float64
	for b.Loop() {
		direct += timed(s.Through())
		proxied += timed(s.Stack)
	}
	b.ReportMetric(direct/float64(b.N), "direct-s")
	b.ReportMetric(proxied/float64(b.N), "proxied-s")
	b.ReportMetric(proxied/direct, "ratio")
}
