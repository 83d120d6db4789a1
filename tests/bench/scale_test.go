package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// starts holds how long a plugin took to give its first answers, and its memory by then.
type starts struct{ wall, memory sample }

// run includes the first resource, so that work which a plugin only puts off still counts.
func (s *starts) run(d driver) *plugin {
	began := time.Now()
	p := d.start()
	p.planUpTo(1)
	s.wall, s.memory = append(s.wall, time.Since(began).Seconds()*1000), append(s.memory, p.memory())
	return p
}

func (w *workload) start(b *testing.B, results *table) {
	contender := func(s *starts, d driver) func() { return func() { s.run(d).stop() } }
	var stock, ours, ruled starts
	inTurn(rounds(21),
		contender(&stock, newDriver(b, w.stock, harness.Stock(b))),
		contender(&ours, newDriver(b, w.ours, harness.Provider(b))),
		contender(&ruled, newDriver(b, withRules(w.ours), harness.Provider(b))))

	results.compare("Plugin start, to the first Diff's answer", milliseconds, stock.wall, ours.wall, 1.25)
	results.compare("Memory by then", mebibytes, stock.memory, ours.memory, 1.25)
	results.inform("The same start with 500 rules", milliseconds, stock.wall, ruled.wall)
}

// costs holds a plugin's CPU time per resource, and its peak memory, after some number of resources.
type costs struct{ cpu, memory sample }

func (w *workload) scale(b *testing.B, results *table) {
	// One process goes on from 1,000 resources to 10,000, if it has a place for the second result.
	contender := func(d driver, after ...*costs) func() {
		return func() {
			p := new(starts).run(d)
			defer p.stop()
			started := p.cpu()
			for i, c := range after {
				n := []int{1_000, 10_000}[i]
				p.planUpTo(n + 1)
				c.cpu, c.memory = append(c.cpu, (p.cpu()-started)/float64(n)), append(c.memory, p.memory())
			}
		}
	}
	var stock, small, large, ruledSmall, ruledLarge costs
	inTurn(rounds(3),
		contender(newDriver(b, w.stock, harness.Stock(b)), &stock),
		contender(newDriver(b, w.ours, harness.Provider(b)), &small, &large),
		contender(newDriver(b, withRules(w.ours), harness.Provider(b)), &ruledSmall, &ruledLarge))

	const flat = 1.25
	results.inform("CPU time per resource, at 1,000", microseconds, stock.cpu, small.cpu)
	results.compare("At 10,000, against our own at 1,000", microseconds, small.cpu, large.cpu, flat)
	results.compare("At 1,000 with 500 rules, against the same", microseconds, small.cpu, ruledSmall.cpu, flat)
	results.compare("At 10,000 with 500 rules, against the same", microseconds, small.cpu, ruledLarge.cpu, flat)
	results.compare("Peak memory at 10,000, against our own at 1,000", mebibytes, small.memory, large.memory, flat)
}

// withRules returns a view of the stack with 500 rules, each with a condition of its own. A quarter name the type of
// the resources, a quarter one resource each, a quarter a pattern of names, and a quarter another type.
func withRules(s *harness.Stack) *harness.Stack {
	const token = "openstack:networking/secGroupRule:SecGroupRule"
	var text strings.Builder
	text.WriteString("rules:\n")
	for i := range 500 {
		selector := []string{
			token,
			fmt.Sprintf("urn:pulumi:%s::%s::%s::rule%d", harness.StackName, harness.Project, token, i),
			fmt.Sprintf("**:SecGroupRule::rule%d*", i),
			"openstack:networking/subnet:Subnet",
		}[i%4]
		fmt.Fprintf(&text, "  - {resource: %q, property: description, when: \"new == 'v%d'\", then: %s}\n",
			selector, i, []string{"same", "keep", "update", "replace", "deny"}[i%5])
	}
	s.WriteFile("500.yaml", text.String())
	return s.With("HOLDFAST_RULES=" + filepath.Join(s.Dir, "500.yaml"))
}
