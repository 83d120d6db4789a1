package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// refreshIgnored gives the update of a protected resource the cloud's values for the properties in ignoreChanges. Many
// providers send every property, and would put the stored value in place of the one that somebody has set since.
func (u *update) refreshIgnored(ctx context.Context) error {
	if len(u.req.GetIgnoreChanges()) == 0 || u.req.GetPreview() || !u.policy.Settings.Live {
		return nil
	}
	r, err := u.decode()
	if err != nil || !u.hasDataAtStake(r) {
		return err
	}
	live, found, err := u.Read(ctx, r.State)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return stop(fmt.Errorf("could not read the present values of what is in ignoreChanges, so nothing was changed: %w", err))
	}
	if !found {
		return nil
	}
	state, refreshed := r.State, false
	for _, text := range u.req.GetIgnoreChanges() {
		path, _ := values.ParsePath(text) // The engine has checked it.
		fixed := path[:slices.Index(append(path, values.Wildcard), any(values.Wildcard))]
		if len(fixed) == 0 || values.Alike(values.Get(r.State.Outputs, fixed), values.Get(live.Outputs, fixed)) {
			continue
		}
		state, refreshed = state.PutBack(live, fixed), true
		if !values.Get(r.News, fixed).IsNull() || !values.Get(live.Inputs, fixed).IsNull() {
			path.Reset(live.Outputs, state.Inputs)
			path.Reset(live.Outputs, r.News)
		}
	}
	if !refreshed {
		return nil
	}
	w := u.guard.wire()
	u.req = proto.CloneOf(u.req)
	u.req.OldInputs, u.req.Olds, u.req.News = w.forProvider(state.Inputs), w.forProvider(state.Outputs), w.forProvider(r.News)
	u.call.req.OldInputs, u.call.req.Olds, u.call.req.News = u.req.GetOldInputs(), u.req.GetOlds(), u.req.GetNews()
	return w.err
}

func (u *update) hasDataAtStake(r decide.Resource) bool {
	return u.policy.Assess(r, loss.Ending).Protected() || u.policy.Judge.Rules.Catalog.Of(r.URN).MayWipe(r.URN) ||
		u.guard.run.Load().journal().ProgramProtects(r.URN)
}
