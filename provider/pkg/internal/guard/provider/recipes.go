package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
)

const maxPause = 10 * time.Second

// updateByRecipes has the user's commands make the changes that would replace the resource, and the provider the rest.
func (u *update) updateByRecipes(ctx context.Context) (*pulumirpc.UpdateResponse, error) {
	if u.req.GetPreview() {
		return u.previewRecipes(ctx)
	}
	state := u.plan.Question.State
	for _, r := range u.plan.Recipes() {
		var err error
		if state, err = u.runRecipeUnlessApplied(ctx, r, state); err != nil {
			return nil, u.fail(state, fmt.Sprintf("holdfast: could not update %s in place with the command of %s, and did not replace the "+
				"resource: %v", prose.Printable(values.PathString(r.Path)), prose.Printable(r.Rule.String()), err))
		}
	}
	resp, err := u.updateRestAfterRecipes(ctx, state)
	if err != nil && partialStateOf(err) == nil {
		return nil, u.fail(state, status.Convert(err).Message())
	}
	return resp, err
}

// previewRecipes has the provider preview its own part, since other resources are planned from the outputs.
func (u *update) previewRecipes(ctx context.Context) (*pulumirpc.UpdateResponse, error) {
	rest := u.plan.Question
	outputs, changed := rest.State.Outputs, u.plan.Forced()
	for _, r := range u.plan.Recipes() {
		rest.News = values.Set(rest.News, r.Path[:1], values.Get(outputs, r.OutputPath[:1]))
	}
	if resp, err := u.send(ctx, rest); err == nil && resp.GetProperties() != nil {
		outputs = u.guard.wire().read(resp.GetProperties())
	} else {
		changed = append(changed, u.plan.Answer.Changes...) // The type may have no Update at all.
	}
	for _, path := range changed {
		v := values.Get(u.plan.Question.News, path[:1])
		if v.IsNull() {
			v = resource.MakeComputed(resource.NewProperty(""))
		}
		outputs = values.Set(outputs, path[:1], v)
	}
	return u.succeed(outputs, nil)
}

func (u *update) runRecipeUnlessApplied(ctx context.Context, r decide.Recipe, state record.State) (record.State, error) {
	// Only a Read from the old state counts: one from any other might hand back what it was given.
	shows := func() (bool, error) {
		read, found, err := u.readBack(ctx, u.plan.Question.State)
		if err != nil || !found {
			return false, fmt.Errorf("it could not be read: %w", cmp.Or(err, errNotFound))
		}
		state = u.policy.AfterRead(u.resource.URN, u.plan.Question.State, read)
		failures, err := u.policy.UnconfirmedUpdates(context.WithoutCancel(ctx), u.resource, r.OwnCauses, state, u.call)
		return err == nil && failures == nil, err
	}
	if done, err := shows(); done || err != nil {
		return state, err
	}
	interrupted, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	defer context.AfterFunc(u.guard.run.Load().cancelled, func() { interrupt(errors.New("the run was cancelled")) })()
	limited, cancel := process.WithRuleOrDefaultTimeout(interrupted, r.Rule.Timeout)
	defer cancel()

	failure := u.run(limited, r, state)
	done, err := shows()
	for pause := time.Second / 4; failure == nil && !done && r.Rule.Timeout > 0 && limited.Err() == nil; pause = min(2*pause, maxPause) {
		select {
		case <-limited.Done():
		case <-time.After(pause):
		}
		done, err = shows()
	}
	switch {
	case failure != nil:
		return state, fmt.Errorf("the command failed: %w", failure)
	case err == nil && !done:
		err = errors.New("the command succeeded, but the cloud does not report the new value. If it takes a while to, " +
			"Holdfast waits for as long as the rule's timeout says")
	}
	return state, err
}

func (u *update) run(ctx context.Context, r decide.Recipe, state record.State) error {
	property := values.PathString(r.Path)
	if err := u.guard.opts.Log(ctx, diag.Info, u.resource.URN, prose.Printable("holdfast: running "+r.Rule.Run[0]+" for "+property)); err != nil {
		return err
	}
	output, err := process.RunRecipe(ctx, u.policy.RulesDir, r.Rule.Run, process.Change{
		URN: u.resource.URN, ID: u.resource.ID, Property: property, Olds: state.Outputs, News: u.resource.News,
		Old: values.Get(u.plan.Question.State.Outputs, r.OutputPath), New: values.Get(u.resource.News, r.Path),
	})
	if err != nil && output != "" {
		// Not in the error: the engine stores that of a partial failure in the state, as initErrors.
		_ = u.guard.opts.Log(context.WithoutCancel(ctx), diag.Warning, u.resource.URN, "holdfast: the command's output ends with:"+output)
	}
	return err
}

func (u *update) updateRestAfterRecipes(ctx context.Context, state record.State) (*pulumirpc.UpdateResponse, error) {
	w, req := u.guard.wire(), proto.CloneOf(u.req)
	if !state.Provider.DiffsOutputs {
		for _, r := range u.plan.Recipes() {
			state.Inputs = values.Set(state.Inputs, r.Path, values.Get(u.resource.News, r.Path))
		}
	}
	req.OldInputs, req.Olds = w.forProvider(state.Inputs), w.forProvider(state.OutputsWithRecord())
	rest, err := u.guard.newUpdate(ctx, req)
	if err = cmp.Or(err, w.err); err != nil {
		return nil, err
	}
	// The request has lost the marks that the provider's Read put on secrets.
	rest.notes.keptByCheck, rest.resource = u.notes.keptByCheck, u.resource
	rest.resource.State = state
	switch err := rest.decide(ctx); {
	case err != nil:
		return nil, err
	case len(rest.plan.Recipes()) > 0, rest.plan.Has(rules.Destructive) && !u.plan.Has(rules.Destructive):
		return nil, holdfastError(errors.New("the commands have run, and the resource now differs from the program in a way that was not planned; run again"))
	case !rest.plan.Answer.Replace && len(rest.plan.Answer.Changes) == 0:
		return rest.succeed(rest.plan.Question.State.OutputsWithRecord(), nil)
	case len(rest.plan.Messages) == 0:
		return rest.apply(ctx) // Unlike a plain update, it is read back if it fails.
	}
	return rest.finish(ctx)
}
