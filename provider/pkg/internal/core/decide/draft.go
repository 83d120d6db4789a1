package decide

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A draft is the decision about one resource, as far as it has come. It is a value: a stage returns
// another, and changes nothing that this one holds.
type draft struct {
	start

	// state is the stored state or a fresher one, and differences are where the program departs from it.
	state       record.State
	differences []values.Difference

	drops    []drop
	verdicts []verdict
	// stayed holds the causes that the provider went on naming when they were dropped. They are real.
	stayed []resource.PropertyPath

	live    liveRead
	adopted []values.Difference
}

// A start is what a decision starts from. It is the same in every draft.
type start struct {
	*Policy
	Resource
	rules []*rules.Rule
	asker *asker
}

// A drop takes a cause out of the question for good.
type drop struct {
	cause   values.Difference
	message explain.Message
	// A drop offers the stored output as the input. Unlike IgnoreChanges, that works inside sets and on native
	// providers, and leaves standing a replacement that does not come from the input's value. With ignore, it
	// passes the stored input and adds the path to IgnoreChanges, for outputs that are no valid input, such
	// as a hash. mayIgnore allows that, should the offer fail.
	ignore, mayIgnore bool
}

// A verdict is for a real cause. That is set aside only to see what lies behind it.
type verdict struct {
	cause   values.Difference
	message explain.Message
	// For an update in place, about describes the cause, and by names what asked for it.
	about explain.Cause
	by    string
	// recipe is the rule whose command makes that update, if the provider does not.
	recipe *rules.Rule
}

func causesOf(verdicts []verdict) []values.Difference {
	causes := make([]values.Difference, len(verdicts))
	for i, v := range verdicts {
		causes[i] = v.cause
	}
	return causes
}

// draftOf returns a draft that begins from the state, and has no provider to ask.
func (p *Policy) draftOf(r Resource, s record.State) draft {
	return draft{start: start{Policy: p, Resource: r, rules: p.Judge.Rules.Of(r.URN)}}.from(s)
}

func (p *Policy) newDraft(r Resource, first Answer, provider Provider) draft {
	d := p.draftOf(r, r.State)
	d.asker = &asker{Provider: provider, questions: []Question{d.question()}, answers: []Answer{first}}
	return d
}

func (d draft) from(s record.State) draft {
	d.state, d.differences = s, values.Differences(d.State.Inputs, s.Outputs, d.News)
	d.drops, d.verdicts, d.stayed = nil, nil, nil
	return d
}

// withDrops withdraws the verdicts. The bridge blames every ForceNew change once anything needs a
// replacement, so with other causes gone, theirs may turn out to be no causes at all.
func (d draft) withDrops(drops []drop) draft {
	d.drops, d.verdicts = drops, nil
	return d
}

func (d draft) decided() []resource.PropertyPath {
	var paths []resource.PropertyPath
	for _, one := range d.drops {
		paths = append(paths, one.cause.Path)
	}
	for _, v := range d.verdicts {
		paths = append(paths, v.cause.Path)
	}
	return paths
}

func (d draft) isDecided(path resource.PropertyPath) bool {
	return slices.ContainsFunc(d.drops, func(one drop) bool { return values.Within(path, one.cause.Path) }) ||
		slices.ContainsFunc(d.verdicts, func(v verdict) bool { return values.Within(path, v.cause.Path) })
}

func (d draft) hasStayed(c values.Difference) bool {
	return slices.ContainsFunc(d.stayed, func(path resource.PropertyPath) bool { return slices.Equal(path, c.Path) })
}

func (d draft) at(path resource.PropertyPath) values.Difference {
	return values.At(d.State.Inputs, d.state.Outputs, d.News, path)
}

func (d draft) matcher() rules.Matcher {
	return rules.Matcher{Rules: d.rules, Inputs: d.State.Inputs, Olds: d.state.Outputs, News: d.News, InSet: d.inSet(d.URN)}
}
