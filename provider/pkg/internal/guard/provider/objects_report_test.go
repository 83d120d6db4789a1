package provider_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	rulefile "github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// report is the preview of `holdfast up`, and what it makes of that.
func (s *saga) report() *plan.Result {
	s.start(s.named...)
	s.args, s.events, s.vars = "preview --ignore-protect", []props{}, s.vars.and(asked(s.t, s.dir, protocol.Request{Phase: protocol.Preview}))
	state := s.state
	s.state = slices.DeleteFunc(s.saved(), (*stack.Resource).IsProvider)
	require.NoError(s.t, s.deploy(s.program, s.shuffle))
	s.state = state

	var events bytes.Buffer
	counts := map[any]int{}
	for _, event := range s.events {
		if step, ok := event["resourcePreEvent"].(props); ok {
			counts[step["metadata"].(props)["op"]]++
		}
		require.NoError(s.t, json.NewEncoder(&events).Encode(event))
	}
	require.NoError(s.t, json.NewEncoder(&events).Encode(props{"summaryEvent": props{"isPreview": true, "result": "succeeded", "resourceChanges": props{
		"create": counts["create"], "replace": counts["replace"], "delete": counts["delete"],
	}}}))
	p, err := plan.Read(&events, rulefile.NewCatalog(func(string) (rulefile.Declarations, error) { return s.declarations, nil }))
	require.NoError(s.t, err)
	options := plan.Options{State: func() (pulumi.State, error) { return pulumi.StateOf(s.saved()) }}
	s.vars.set()
	options.Rules, err = project.Rules(s.dir)
	require.NoError(s.t, err)
	options.AllowedByVariable, err = rulefile.ParseAllowed(s.vars[allow])
	require.NoError(s.t, err)
	res, err := p.Check(options)
	require.NoError(s.t, err)
	return res
}

func (s *saga) shuffle(all []*stack.Resource) {
	s.random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
}

// update is that of `holdfast up`. It returns the names of the resources whose objects it has destroyed.
func (s *saga) update(request protocol.Request, ignoreProtect bool) (lost []string, err error) {
	s.start(s.named...)
	s.vars = s.vars.and(asked(s.t, s.dir, request))
	if ignoreProtect {
		s.args += " --ignore-protect"
	}
	for _, d := range s.depots {
		d.deleting = func(object props) {
			for _, r := range s.state {
				if !r.PendingReplacement && r.Outputs.Map()["uid"].StringValue() == object["uid"] {
					lost = append(lost, r.URN.Name())
				}
			}
		}
	}
	err = s.deploy(s.program, s.shuffle)
	// A refresh would take out what went with its parent.
	s.state = slices.DeleteFunc(s.state, func(r *stack.Resource) bool {
		return !r.PendingReplacement && s.depots[providerOf(r)].objects[r.ID]["uid"] != r.Outputs.Map()["uid"].StringValue()
	})
	return lost, err
}

// release reports on the program, and has the update do that. Where the report asks, the answer is yes, or else the update
// is let start with one approval missing.
func (s *saga) release() {
	res := s.report()
	questions, answerable := res.Questions()
	request, withheld, reported := res.UpdateRequest(), "", map[string]bool{}
	for _, c := range res.Changes {
		reported[c.Name] = reported[c.Name] || c.Destroys
		if withheld == "" && len(questions) > 0 && c.Name == questions[0].Name && draw(s, true, false, false) {
			withheld = c.Name
			delete(request.Approved, c.URN)
		}
	}
	s.depots["east"].misses, s.depots["west"].misses = 0, 0
	lost, err := s.update(request, res.IgnoresProtect())
	s.log = append(s.log, fmt.Sprintf("%v allowing %v: asked %v, withheld %q, lost %v, %.400v", s.program, s.named, questions, withheld, lost, err))

	// A read that misses the object has learnt what the state does not say: there is nothing left to be in doubt about.
	readsAgree := s.depots["east"].misses+s.depots["west"].misses == 0
	switch {
	case !answerable && err == nil && readsAgree:
		s.broken = append(s.broken, "Delete passed a doubt that the report refused")
	case answerable && withheld == "" && err != nil:
		s.broken = append(s.broken, "Delete refused what the report passed")
	}
	for _, name := range lost {
		if name == withheld || !reported[name] {
			s.broken = append(s.broken, "Delete passed the loss of "+name+", which the report did not")
		}
	}
	s.seen["passed"] += count(err == nil && lost != nil)
	s.seen["refused"] += count(withheld != "" && err != nil)
	s.seen["doubted"] += count(!answerable)
	s.seen["past the option"] += count(err == nil && res.IgnoresProtect())
}

// hasNoTwin reports whether a person could truly say so of each entry with the resource's name.
func (s *saga) hasNoTwin(r *stack.Resource) bool {
	return !slices.ContainsFunc(s.state, func(named *stack.Resource) bool {
		depot := s.depots[providerOf(named)]
		return named.URN == r.URN && (slices.ContainsFunc(s.state, func(other *stack.Resource) bool {
			return other != named && other.ID == named.ID && s.depots[providerOf(other)] == depot
		}) || slices.ContainsFunc(s.program, func(w wish) bool {
			return depotID(w.inputs) == named.ID && s.depots[w.provider] == depot && (w.urn() != r.URN || named.IsOldHalf || w.provider != providerOf(named))
		}))
	})
}

// releases plays one history under `holdfast up`, in a project whose rules set the protect option.
func (s *saga) releases() *saga {
	defer s.stop()
	for round := 0; round < 12 && s.broken == nil; round++ {
		for range 1 + s.random.IntN(3) {
			s.edit()
		}
		s.named = nil
		for i, w := range s.program {
			s.program[i].protect = strings.HasPrefix(w.name, "kept")
		}
		for _, r := range s.state {
			if draw(s, true, false, false) {
				s.named = append(s.named, "**::"+r.URN.Name()+draw(s, "", "", "#name"))
			}
			if s.hasNoTwin(r) && draw(s, true, false) {
				s.named = append(s.named, "**::"+r.URN.Name()+"#id")
			}
		}
		s.release()
	}
	return s
}

func TestTheReportAndDeleteAgree(t *testing.T) {
	for _, lags := range []bool{false, true} {
		seen := map[string]int{}
		for seed := range sagas() {
			s := newSaga(t, seed, seen, lags, false).releases()
			require.Empty(t, s.broken, "seed %d, lagging %t:\n%s", seed, lags, strings.Join(s.log, "\n"))
		}
		for _, kind := range []string{"passed", "refused", "doubted", "past the option"} {
			assert.Greater(t, seen[kind], int(sagas()/10), kind)
		}
	}
}

func TestTheyDisagreeIfGuardsShareNoSteps(t *testing.T) {
	var broken string
	for seed := range uint64(30) {
		broken += strings.Join(newSaga(t, seed, map[string]int{}, true, true).releases().broken, "\n")
	}
	assert.Contains(t, broken, "Delete refused what the report passed")
	assert.Contains(t, broken, "Delete passed the loss of")
}
