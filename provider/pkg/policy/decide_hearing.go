package policy

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// A hearing is the decision about one resource while it is being made.
type hearing struct {
	*Policy
	matcher
	declared *Declarations
	resource Resource
	provider Provider
	asked    []resource.PropertyPath // the changes in the provider's first answer

	state       state.State // the stored state, or a fresher one
	differences []values.Difference
	rulings     []*ruling
	answers     map[bool]Answer // by whether the real causes were set aside; cleared by any change
	standing    map[string]bool // causes that stayed when they were dropped

	looked    bool
	gone      bool
	suspects  []values.Difference // the causes that were open at the look at the cloud
	addressed []values.Difference
	adopted   []values.Difference
}

// A ruling takes one cause out of the question: for good if it is dropped, or else to see what lies behind it.
type ruling struct {
	cause    values.Difference
	decision Decision
	method   method
	// mayIgnore allows the second method, should the first fail.
	mayIgnore bool
}

type method int

const (
	// offer passes the stored output as the input. Unlike IgnoreChanges, it works inside sets and on
	// native providers, and leaves standing a replacement that does not come from the input's value.
	offer method = iota
	// ignore passes the stored input and adds the path to IgnoreChanges, for outputs that are no
	// valid input, such as a hash.
	ignore
	// setAside does both to a real cause.
	setAside
)

func (p *Policy) newHearing(r Resource, first Answer, provider Provider) *hearing {
	h := &hearing{Policy: p, declared: &p.config.Declarations, resource: r, provider: provider, asked: first.Changes}
	h.matcher = matcher{rules: p.index.of(r.URN), news: r.News}
	h.restart(r.State)
	h.answers[false] = first
	return h
}

// restart begins the hearing again from another state.
func (h *hearing) restart(s state.State) {
	h.state, h.olds = s, s.Outputs
	h.differences = values.Differences(h.resource.State.Inputs, s.Outputs, h.news)
	h.rulings, h.answers, h.standing = nil, map[bool]Answer{}, map[string]bool{}
}

// rule is add for a stage, which then has acted.
func (h *hearing) rule(r ruling) (bool, error) {
	h.add(r)
	return true, nil
}

func (h *hearing) add(r ruling) {
	r.decision.Property = causeName(r.cause)
	delete(h.answers, true)
	if r.method != setAside {
		h.reconsider()
	}
	h.rulings = append(h.rulings, &r)
}

// reconsider withdraws the verdicts on real causes, for when another cause is dropped. The bridge blames
// every ForceNew change once anything needs a replacement, so they may turn out to be no causes at all.
func (h *hearing) reconsider() {
	h.rulings = slices.DeleteFunc(h.rulings, func(r *ruling) bool { return r.method == setAside })
	clear(h.answers)
}

// ruled reports whether a ruling has taken the path out of the question.
func (h *hearing) ruled(path resource.PropertyPath) bool {
	return slices.ContainsFunc(h.rulings, func(r *ruling) bool { return values.Within(path, r.cause.Path) })
}

func (h *hearing) question(withoutReal bool) Question {
	q := Question{State: h.state, News: h.news}
	// A whole array goes in last, since its indexes are no longer those of the new inputs.
	rulings := slices.Clone(h.rulings)
	slices.SortStableFunc(rulings, func(a, b *ruling) int { return len(b.cause.Path) - len(a.cause.Path) })
	var edited []resource.PropertyPath
	for _, r := range rulings {
		c := r.cause
		if r.method == setAside && !withoutReal || isUnnamed(c) {
			continue
		}
		v := values.Get(h.state.Outputs, c.Stored)
		if r.method == ignore || r.method == setAside && (v.IsNull() || !h.state.Bridged()) {
			if v = c.Was; values.Get(h.resource.State.Inputs, c.Path[:1]).ContainsSecrets() && !v.IsNull() {
				v = resource.MakeSecret(v)
			}
		}
		q.News, edited = values.Set(q.News, c.Path, v), append(edited, c.Path)
		if _, element := c.Path[len(c.Path)-1].(int); element && v.IsNull() {
			continue // a new element, which is left out
		}
		if r.method != offer && !values.Get(h.state.Outputs, c.Path[:len(c.Path)-1]).IsNull() {
			q.Ignore = append(q.Ignore, c.Path)
			// The bridge finds a path to ignore by walking the values, so there must be one.
			if v.IsNull() && c.Old.IsNull() && h.state.Bridged() {
				q.News = values.Mention(values.Set(q.News, c.Path, values.Get(h.news, c.Path)), c.Path)
			}
		}
	}
	q.News = values.CloseGaps(q.News, edited)
	return q
}

func (h *hearing) answer(ctx context.Context, withoutReal bool) (Answer, error) {
	withoutReal = withoutReal && slices.ContainsFunc(h.rulings, func(r *ruling) bool { return r.method == setAside })
	if a, ok := h.answers[withoutReal]; ok {
		return a, nil
	}
	a, err := h.provider.Diff(ctx, h.question(withoutReal))
	if err == nil {
		h.answers[withoutReal] = a
	}
	return a, err
}
