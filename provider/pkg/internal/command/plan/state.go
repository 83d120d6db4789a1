package plan

import (
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// loadStack makes the stack that the judge is asked about. It is the export, since events lack the dependencies, the mark
// on protect and the time of creation. For a preview that somebody else has made, it is what the steps show.
func (a *assessor) loadStack() error {
	if a.stack != nil {
		return nil
	}
	var all []*stack.Resource
	if a.State != nil {
		state, err := a.State()
		if err != nil {
			return err
		}
		all, a.plugins = slices.Clone(state.Resources), state.Plugins
	}
	byURN := map[resource.URN][]*stack.Resource{}
	for _, r := range all {
		byURN[r.URN] = append(byURN[r.URN], r)
	}
	for _, s := range a.steps {
		if s.Op == opCreate || s.creates() && s.Old.URN == "" {
			continue
		}
		urn := s.object().urn
		s.stored = a.entryOf(s, byURN[urn])
		if s.stored == nil {
			s.stored = a.entryFrom(s)
			all, byURN[urn] = append(all, s.stored), append(byURN[urn], s.stored)
		} else if a.refreshed[urn] != nil {
			s.stored.Inputs, s.stored.Outputs = s.Old.Inputs, s.Old.Outputs
		}
		if urn != s.URN {
			s.stored.Alias = s.URN
		}
	}
	a.stack = stack.New(all, time.Now(), a.catalog)
	for _, s := range a.steps {
		if s.stored != nil {
			s.Old = s.stored.With(s.Old.Inputs.Map(), s.Old.Outputs.Map())
			s.New.ViewOf = s.stored.ViewOf
		}
	}
	return nil
}

func (x *index) isOfOldHalf(s *step) bool {
	return x.unpaired[s] || s.Old.Delete && (s.Op == opRefresh || s.Op == opDelete)
}

// entryOf returns the one that a step starts from, among those of its URN.
func (a *assessor) entryOf(s *step, named []*stack.Resource) *stack.Resource {
	at := slices.IndexFunc(named, func(r *stack.Resource) bool { return r.Delete && r.ID == s.Old.ID && a.isOfOldHalf(s) })
	if at < 0 && (a.State != nil || !a.isOfOldHalf(s)) {
		at = slices.IndexFunc(named, func(r *stack.Resource) bool { return !r.Delete })
	}
	if at < 0 {
		return nil
	}
	return named[at]
}

// entryFrom returns the step's old state as it was before the preview, which sets some of its flags as it goes.
func (a *assessor) entryFrom(s *step) *stack.Resource {
	r := *s.Old
	r.URN, r.Delete, r.PendingReplacement = s.object().urn, a.isOfOldHalf(s), false
	if !a.stream {
		return &r
	}
	// A view, such as a resource inside a Terraform module, is real but looks like a component.
	if !r.Custom && a.underResource[r.Parent] {
		r.ViewOf = r.Parent
	}
	if a.judge.OptionRule(r.URN) != nil {
		r.AdditionalSecretOutputs = []string{stack.ProtectMark}
	}
	return &r
}
