package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

var errNotFound = errors.New("the cloud does not find the resource")

// confirmByReadBack checks a forced update against the cloud. Many providers never send a property that they
// expect to be replaced for, and store its new value all the same.
func (u *update) confirmByReadBack(ctx context.Context, resp *pulumirpc.UpdateResponse) (*pulumirpc.UpdateResponse, error) {
	updated := u.guard.wire().state(u.req.GetOldInputs(), resp.GetProperties())
	from := u.plan.ReadBackFrom(updated, true)
	fresh, err := u.actualState(ctx, from, true)
	var reasons []string
	if err == nil {
		reasons, err = u.policy.UnconfirmedUpdates(ctx, u.resource, u.plan, fresh, u.call)
	}
	switch {
	case err != nil:
		return nil, u.fail(u.plan.Updated(u.resource, from.Outputs, false), fmt.Sprintf("holdfast: %s was sent, but could not be confirmed: %v. "+
			"The resource was not replaced, and the state keeps the old value. Run again to find out.", u.plan.Describe(), err))
	case len(reasons) > 0:
		// An update that was not confirmed settles nothing.
		return nil, u.fail(u.policy.UpdatedAndReadBack(u.resource, u.plan, fresh.Outputs, false), reasons...)
	case !fresh.Provider.ReadsOverOutputs:
		return resp, nil
	}
	return u.succeed(fresh.OutputsWithRecord(), resp)
}

// readBackAfterFailure finds out what a failed update did. The bridge stores every planned value, even after a refusal.
func (u *update) readBackAfterFailure(ctx context.Context, cause error) error {
	if slices.ContainsFunc(status.Convert(cause).Proto().GetDetails(), func(detail *anypb.Any) bool {
		return detail.MessageName().Name() == "ErrorResourceAwaitFailed"
	}) {
		return cause // It tells a newer engine that the update is still under way, and to keep the old state.
	}
	from, reasons := u.plan.Question.State, []string{status.Convert(cause).Message()}
	if failed := partialStateOf(cause); failed != nil {
		from = u.plan.ReadBackFrom(u.guard.wire().state(u.req.GetOldInputs(), failed.GetProperties()), false)
		if len(failed.GetReasons()) > 0 {
			reasons = failed.GetReasons()
		}
	}
	note := "holdfast: " + u.plan.Describe() + " failed."
	fresh, err := u.actualState(ctx, from, false)
	if err != nil {
		return u.fail(u.plan.Updated(u.resource, from.Outputs, false), append(reasons, fmt.Sprintf("%s The resource was not replaced. It could not be read either (%v), "+
			"so the state keeps the old values. Run again, or run `pulumi refresh`.", note, err))...)
	}
	return u.fail(fresh, append(reasons, note+" The resource was not replaced, and the state holds what the cloud reports. "+
		"If the cloud refuses the change, undo it or replace the resource on purpose with `pulumi up --replace`.")...)
}

func (u *update) actualState(ctx context.Context, from record.State, succeeded bool) (record.State, error) {
	fresh, found, err := u.readBack(ctx, from)
	if err == nil && !found {
		err = errNotFound
	}
	if err != nil {
		return record.State{}, err
	}
	return withBridgeBehaviour(u.policy.UpdatedAndReadBack(u.resource, u.plan, fresh.Outputs, succeeded)), nil
}

// fail returns an error that leaves the given state. If that is the stored one, a plain error does:
// a partial failure would make the engine update again even after the change is undone.
func (u *update) fail(left record.State, reasons ...string) error {
	reasons = append(reasons, u.plan.PartlyApplied(left)...)
	message := strings.Join(reasons, "\n")
	if !changed(u.resource.State.Outputs, left.Outputs) {
		return errors.New(message)
	}
	w := u.guard.wire()
	outputs := w.forEngine(left.OutputsWithRecord())
	if w.err != nil {
		return errors.Join(errors.New(message), w.err)
	}
	return failWith(codes.Unknown, message, &pulumirpc.ErrorResourceInitFailed{Id: u.req.GetId(), Properties: outputs, Reasons: reasons})
}

func changed(before, after resource.PropertyMap) bool {
	a, b := resource.NewProperty(before), resource.NewProperty(after)
	for _, step := range values.KeysAndIndexes(a, b) {
		if step != values.DeltaKey && step != values.MetaKey && !values.EqualOrBothEmpty(values.Child(a, step), values.Child(b, step)) {
			return true
		}
	}
	return false
}
