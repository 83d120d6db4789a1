package provider

import (
	"slices"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
)

// progress is how far the engine has come with one resource in this run. No call says what came before it.
type progress struct {
	cascadeProbe *probe
	// check is set from the program's registration of it until its Create, Update or Read.
	check *check
	// notes is set from a Diff until the Update that follows it.
	notes                                *diffNotes
	wentOnPastRefusal, replacementJudged bool
}

type probe struct {
	req             *pulumirpc.DiffRequest
	answeredReplace bool
}

type check struct {
	keptByCheck []explain.Message
	// diffed is set once the plan has been made, and replaced if nothing more stands in the way of a replacement.
	diffed, replaced bool
	// The properties are held only while a rule or a setting may yet be asked about them.
	inputs, outputs, news *structpb.Struct
	providerCauseAtCheck  *explain.Cause
}

type progressByURN struct {
	mu                  sync.Mutex
	byURN               map[string]progress
	replacingProbesByID map[string][]*pulumirpc.DiffRequest
}

func (r *progressByURN) get(urn string) progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byURN[urn]
}

func (r *progressByURN) change(urn string, edit func(*progress)) progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byURN == nil {
		r.byURN, r.replacingProbesByID = map[string]progress{}, map[string][]*pulumirpc.DiffRequest{}
	}
	before := r.byURN[urn]
	now := before
	edit(&now)
	r.byURN[urn] = now
	if now == (progress{}) {
		delete(r.byURN, urn)
	}
	if p := now.cascadeProbe; p != before.cascadeProbe && p.answeredReplace {
		r.replacingProbesByID[p.req.GetId()] = append(r.replacingProbesByID[p.req.GetId()], p.req)
	}
	return before
}

// finish is for a call that acts on the plan. The resource's next Diff is a refresh's, unless a Check comes first.
func (r *progressByURN) finish(urn string) progress {
	return r.change(urn, func(p *progress) { p.check, p.notes = nil, nil })
}

// takenUnderAlias reports whether a cascade has taken this very resource under its old name. The engine
// overlooks that, and goes on to compare it with the program as if it were still there.
func (r *progressByURN) takenUnderAlias(req *pulumirpc.DiffRequest) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.replacingProbesByID[req.GetId()], func(taken *pulumirpc.DiffRequest) bool {
		return taken.GetUrn() != req.GetUrn() && proto.Equal(taken.GetOlds(), req.GetOlds())
	})
}
