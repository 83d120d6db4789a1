package provider_test

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"
)

// A Route is a way in which the engine comes to end a resource, beside the provider's diff.
type Route string

// The routes.
const (
	// Diffed is none of them.
	Diffed Route = "diff"
	// OnChanges is replaceOnChanges: ["*"], and Triggered is replacementTrigger or replaceWith.
	OnChanges Route = "replaceOnChanges"
	Triggered Route = "trigger"
	// Requested is --replace.
	Requested Route = "--replace"
	// Cascade is the delete-first replacement of a resource from which one input comes.
	Cascade Route = "cascade"
	Removed Route = "removal"
	// Renamed is another name with no alias.
	Renamed Route = "rename"
)

// A Turn is one run along a route.
type Turn struct {
	Route   Route
	Program resource.PropertyMap
	// Dependent is the input that comes from the other resource of a cascade.
	Dependent resource.PropertyKey
	// URN is the resource's name in the program. Unless it is renamed, it has an alias to the stored one.
	URN     resource.URN
	Preview bool
	// Killed ends the run between a creation and the deletion that follows it.
	Killed bool
}

// An Outcome is what came of a turn.
type Outcome struct {
	// Destroys is set if the engine planned to delete the resource.
	Destroys bool
	// Left is the old half, if its Delete is still to be made.
	Left *Stack
	Err  error
}

// Take runs a turn, with the Deletes that [Stack.Up] leaves out.
func (s *Stack) Take(ctx context.Context, p pulumirpc.ResourceProviderServer, t Turn) Outcome {
	old, next := *s, *s
	next.URN = t.URN
	deleted := false
	if t.Route == Cascade {
		inputs := s.Inputs.Copy()
		inputs[t.Dependent] = resource.MakeComputed(resource.NewProperty(""))
		diff, err := p.Diff(ctx, s.DiffRequest(s.encode(inputs)))
		deleted = Replaces(diff)
		if err == nil && deleted && !t.Preview {
			err = old.Delete(ctx, p)
		}
		if err != nil {
			return Outcome{Err: err}
		}
	}
	var result Result
	var news *structpb.Struct
	switch {
	case t.Route == Removed && t.Preview:
		return Outcome{Destroys: true}
	case t.Route == Removed:
		if err := old.Delete(ctx, p); err != nil {
			return Outcome{Destroys: true, Err: err}
		}
		s.ID, s.Inputs, s.Outputs = "", nil, nil
		return Outcome{Destroys: true}
	case t.Route == Requested || t.Route == Renamed || deleted && t.URN == s.URN:
		result, news = next.replace(ctx, p, t.Program, nil)
	case t.Route == Triggered:
		_, result.Err = p.Check(ctx, &pulumirpc.CheckRequest{Urn: string(t.URN), Olds: s.encode(s.Inputs), News: s.encode(t.Program)})
		if result.Err == nil {
			result, news = next.replace(ctx, p, t.Program, nil)
		}
	default:
		// Under an alias, the engine forgets that a cascade has deleted the resource.
		result, news = next.Plan(ctx, p, t.Program)
		if t.Route == OnChanges && result.Op == Update && !s.Unhealthy {
			result, news = next.replace(ctx, p, t.Program, result.Diff)
		}
	}
	out := Outcome{Destroys: deleted || result.Op == Replace, Err: result.Err}
	if t.Preview || out.Err != nil {
		return out
	}
	out.Err = next.apply(ctx, p, result, news).Err
	*s = next
	if out.Err != nil || result.Op != Replace || deleted {
		return out
	}
	out.Left = &old
	if !t.Killed {
		out.Err = old.Delete(ctx, p)
		if out.Err == nil {
			out.Left = nil
		}
	}
	return out
}

// Delete deletes the stored resource.
func (s Stack) Delete(ctx context.Context, p pulumirpc.ResourceProviderServer) error {
	_, err := p.Delete(ctx, &pulumirpc.DeleteRequest{Id: s.ID, Urn: string(s.URN), OldInputs: s.encode(s.Inputs), Properties: s.encode(s.Outputs)})
	return err
}
