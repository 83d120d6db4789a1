package decide_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

var (
	hatch = env{rules.HatchVariable: "true"}
	deny  = env{rules.DenyVariable: "true"}
	adopt = env{rules.AdoptVariable: "**::disk#zone"}
)

// A scene is a disk that was made from "zone=a", unless it says otherwise.
type scene struct {
	// Each of outputs and cloud is by default the one before it.
	inputs, outputs, cloud, program string
	recorded                        record.Status
	gone, diffsInputs, echoes       bool
	// imported gives the state room for a record, which then says nothing.
	imported  bool
	readFails error

	vars     env
	rules    []string
	declared string
}

func (s scene) resource() decide.Resource {
	inputs := cmp.Or(s.inputs, "zone=a")
	r := decide.Resource{URN: urn, ID: "id", News: properties(s.program), State: record.State{
		Inputs: properties(inputs), Outputs: properties(cmp.Or(s.outputs, inputs)), Record: record.New(s.recorded),
		Provider: record.Behaviour{DiffsOutputs: !s.diffsInputs, ReadsOverOutputs: !s.echoes},
	}}
	if s.imported {
		r.State.Outputs[values.DeltaKey] = resource.NewProperty(resource.PropertyMap{})
	}
	return r
}

func (s scene) decide(t *testing.T) (decide.Plan, *cloud, error) {
	t.Helper()
	r, c := s.resource(), &cloud{fails: s.readFails, echoes: s.echoes}
	if !s.gone {
		c.has = properties(cmp.Or(s.cloud, s.outputs, s.inputs, "zone=a"))
	}
	first, err := c.Diff(t.Context(), decide.Question{State: r.State, News: r.News})
	require.NoError(t, err)
	p := policy(t, s.vars, s.declared, s.rules...)
	if !p.NeedsDecision(urn, first) {
		return decide.Plan{}, c, nil
	}
	plan, err := p.Decide(t.Context(), r, first, c)
	return plan, c, err
}

func TestDecide(t *testing.T) {
	const sameName, anySame = `property: zone, when: "sameName(old, new)", then: same`, "property: zone, then: same"
	rule := func(entries ...string) []string { return entries }
	for name, c := range map[string]struct {
		scene
		want  string
		reads int
	}{
		"no change":      {scene{program: "zone=a"}, "", 0},
		"a plain update": {scene{program: "zone=a note=x"}, "", 0},

		"a settled spelling":               {scene{outputs: "zone=A", program: "zone=a", recorded: record.Settled}, "unchanged zone", 0},
		"a settled spelling, and an edit":  {scene{outputs: "zone=A", program: "zone=b", recorded: record.Settled}, "replace zone!", 1},
		"a spelling with no record":        {scene{outputs: "zone=A", program: "zone=a"}, "unproven zone!", 1},
		"drift":                            {scene{outputs: "zone=b", program: "zone=a", recorded: record.Moved}, "replace zone!", 1},
		"a same rule":                      {scene{program: "zone=A", rules: rule(sameName)}, "same zone", 0},
		"a same rule that does not hold":   {scene{program: "zone=b", rules: rule(sameName)}, "replace zone!", 1},
		"a same rule, and another cause":   {scene{program: "zone=A size=2", rules: rule(sameName)}, "replace size!", 1},
		"a same rule with no condition":    {scene{program: "zone=b", rules: rule(anySame)}, "same zone!", 0},
		"the same once the input is there": {scene{inputs: "zone=b", outputs: "zone=a", program: "zone=b", diffsInputs: true, rules: rule(anySame)}, "same zone!", 0},
		"the same with no difference":      {scene{program: "zone=a", diffsInputs: true, rules: rule(anySame)}, "", 0},
		"an unknown is never the same":     {scene{program: "zone=?", rules: rule(anySame)}, "replace zone!", 0},
		"a stale state":                    {scene{cloud: "zone=b", program: "zone=b"}, "stale zone", 1},
		"the same, offline":                {scene{cloud: "zone=b", program: "zone=b", vars: env{rules.LiveVariable: "false"}}, "replace zone!", 0},
		"the same, of a type never stale":  {scene{cloud: "zone=b", program: "zone=b", declared: "neverStale: [THIS]"}, "replace zone!", 0},
		"the same, without that input":     {scene{cloud: "zone=b", program: "zone=b", declared: "neverStale: ['THIS#auto']"}, "stale zone", 1},
		"a global type's locator":          {scene{cloud: "zone=b", program: "zone=b", declared: "{locators: ['THIS#zone'], global: ['THIS']}"}, "address zone", 1},
		"another type's locator":           {scene{cloud: "zone=b", program: "zone=b", declared: "locators: ['THIS#zone']"}, "replace zone!", 0},
		"a disk that is gone":              {scene{outputs: "zone=A", program: "zone=a", gone: true}, "replace zone!", 1},

		"an adoption":                   {scene{program: "zone=b", vars: adopt}, "adopted zone!", 1},
		"an adoption beside drift":      {scene{cloud: "zone=a note=x", program: "zone=b", vars: adopt}, "adopted zone!, keep note!", 1},
		"an adoption of identity":       {scene{program: "zone=b", vars: adopt, declared: "identity: ['THIS#zone']"}, "deny zone!", 1},
		"an adoption of a guess at one": {scene{program: "zone=b", vars: adopt, declared: `identity: ['THIS#["*ne"]']`}, "adopted zone!", 2},

		"an edit":                         {scene{program: "zone=b"}, "replace zone!", 1},
		"keep":                            {scene{program: "zone=b", rules: rule("property: zone, then: keep")}, "keep zone!", 1},
		"the hatch":                       {scene{program: "zone=b", vars: hatch}, "update zone!", 1},
		"the hatch on what is immutable":  {scene{program: "zone=b", vars: hatch, declared: "immutable: ['THIS#zone']"}, "deny zone!", 1},
		"the hatch with no real Read":     {scene{program: "zone=b", vars: hatch, echoes: true}, "deny zone!", 2},
		"the hatch and a property's deny": {scene{program: "zone=b", vars: hatch, rules: rule("property: zone, then: deny")}, "deny zone!", 1},
		"the hatch and a wipe":            {scene{program: "zone=b note=x", vars: hatch, declared: "destructive: ['THIS#note']"}, "deny note!", 1},
		"deny":                            {scene{program: "zone=b", vars: deny}, "deny zone!", 1},
		"one deny wins":                   {scene{program: "zone=b size=2", rules: rule("property: size, then: deny")}, "deny size!", 1},
		"protect":                         {scene{program: "zone=b", rules: rule("then: protect")}, "deny zone!", 1},
		"protect, lifted by name":         {scene{program: "zone=b", rules: rule("then: protect"), vars: env{rules.AllowVariable: "**::disk"}}, "replace zone!", 1},
		"a replace rule on an update":     {scene{program: "zone=a note=x", rules: rule("property: note, then: replace")}, "replace note!", 0},
		"a wipe":                          {scene{program: "zone=a note=x", declared: "destructive: ['THIS#note']"}, "destructive note!", 0},
	} {
		t.Run(name, func(t *testing.T) {
			plan, cloud, err := c.decide(t)
			require.NoError(t, err)
			assert.Equal(t, c.want, summary(plan.Messages))
			assert.Equal(t, c.reads, cloud.reads, "reads")
		})
	}
}

func TestDecideStopsWhereItCannotTell(t *testing.T) {
	for want, s := range map[string]scene{
		"could not read the resource": {program: "zone=b", readFails: errors.New("timeout")},
		"holdfast.yaml:2":             {program: "zone=b", rules: []string{`property: zone, when: "int(new) > 1", then: update`}},
		"the update of note may send": {program: "zone=b note=x", vars: adopt},
		"the update of size may send": {program: "zone=b size=2", vars: adopt, rules: []string{"property: size, then: update"}},
	} {
		_, _, err := s.decide(t)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnAdoptionThatWouldBeRefusedIsNotSuggested(t *testing.T) {
	for declared, suggested := range map[string]bool{"": true, "identity: ['THIS#zone']": false, "locators: ['THIS#zone']": false} {
		for _, vars := range []env{deny, adopt} {
			plan, _, err := scene{program: "zone=b", imported: true, declared: declared, vars: vars}.decide(t)
			require.NoError(t, err)
			require.Len(t, plan.Messages, 1)
			assert.Equal(t, suggested && vars[rules.AdoptVariable] == "", strings.Contains(plan.Messages[0].String(), rules.AdoptVariable+"="), declared)
		}
	}
}

func TestConfirm(t *testing.T) {
	s := scene{program: "zone=b", vars: hatch}
	plan, cloud, err := s.decide(t)
	require.NoError(t, err)
	for reported, want := range map[string]string{"zone=b": "", "zone=a": "does not send", "zone=B": "its own spelling"} {
		fresh := s.resource().State
		fresh.Outputs = properties(reported)
		failures, err := policy(t, hatch, "").UnconfirmedUpdates(t.Context(), s.resource(), plan, fresh, cloud)
		require.NoError(t, err)
		if want == "" {
			assert.Empty(t, failures)
		} else if assert.Len(t, failures, 1) {
			assert.Contains(t, failures[0], want)
		}
	}
}

func TestCreatedSettlesOnlyWhatTheProviderObjectsTo(t *testing.T) {
	r, c := scene{inputs: "zone=a size=1", outputs: "zone=A size=1", program: "zone=a size=1"}.resource(), &cloud{}
	first, err := c.Diff(t.Context(), decide.Question{State: r.State, News: r.News})
	require.NoError(t, err)
	for declared, want := range map[string]string{"": "", `rules: [{resource: "THIS#zone", when: "true", then: same, warn: true}]`: "same zone!"} {
		got, warnings, err := policy(t, nil, declared).Created(t.Context(), r, first, c)
		require.NoError(t, err)
		assert.Equal(t, record.Settled, got.Of(resource.PropertyPath{"zone"}))
		assert.Equal(t, record.Accepted, got.Of(resource.PropertyPath{"size"}))
		assert.Equal(t, want, summary(warnings))
	}
}

func TestAReplacementByTheEngine(t *testing.T) {
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"with no setting":         {scene{program: "zone=a note=x"}, ""},
		"under deny":              {scene{program: "zone=a note=x", vars: deny}, "deny note!"},
		"under the hatch":         {scene{program: "zone=a", vars: hatch}, "deny __meta!"},
		"with a denied edit":      {scene{program: "zone=a note=x", rules: []string{"property: note, then: deny"}}, "deny note!"},
		"without the denied edit": {scene{program: "zone=b", rules: []string{"property: note, then: deny"}}, ""},
		"once it is allowed":      {scene{program: "zone=b", rules: []string{"then: protect"}, vars: env{rules.AllowVariable: "**::disk"}}, ""},
	} {
		refusals, err := policy(t, c.vars, "", c.rules...).RefuseEngineReplacement(decide.EngineReplacement{Resource: c.resource(), Route: explain.ByOption})
		require.NoError(t, err, name)
		assert.Equal(t, c.want, summary(refusals), name)
	}
}
