package decide

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Refreshed returns the state to store after a refresh. The bridge overwrites each input with its
// output, after which a respelled value would look edited. An input whose output did not move is kept.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/schema.go#L2012
func (p *Policy) Refreshed(urn resource.URN, before, after record.State) record.State {
	next, moved := p.afterRead(urn, before, after.Outputs)
	next.Inputs = before.Inputs
	for _, c := range values.Differences(before.Inputs, after.Outputs, before.Inputs) {
		if c.Shuffled || c.New.IsNull() || p.declared.IsBlank(urn, c.Path, c.OldOutput) ||
			!slices.ContainsFunc(moved, func(path resource.PropertyPath) bool { return values.Overlap(path, c.OutputPath) }) {
			continue
		}
		// The bridge goes by position, which in a set takes an element's values from another.
		if whole := values.Unindexed(c.Path); len(whole) == len(c.Path) || !c.OldOutput.IsString() && !c.OldOutput.IsNumber() && !c.OldOutput.IsBool() {
			next.Inputs = values.Restore(next.Inputs, after.Inputs, whole)
		} else {
			next.Inputs = values.Set(next.Inputs, c.Path, values.Get(after.Outputs, c.OutputPath))
		}
	}
	// All that needs no keeping stays as the provider gave it, with its marks on secrets and defaults.
	kept := next.Inputs
	next.Inputs = after.Inputs
	for _, step := range values.Steps(resource.NewProperty(kept)) {
		if path := (resource.PropertyPath{step}); !values.Equal(values.Get(kept, path), values.Get(after.Inputs, path)) {
			next.Inputs = values.Restore(next.Inputs, kept, path)
			if values.Get(after.Outputs, path).ContainsSecrets() {
				next.Inputs = values.Set(next.Inputs, path, resource.MakeSecret(values.Plain(values.Get(kept, path))))
			}
		}
	}
	return next
}

func (p *Policy) afterRead(urn resource.URN, before record.State, outputs resource.PropertyMap) (record.State, []resource.PropertyPath) {
	return before.AfterRead(outputs, func(path resource.PropertyPath) bool {
		if p.config.InSet != nil {
			return p.config.InSet(string(urn.Type()), path)
		}
		// Without the provider's own schema, allow only for what a server fills in.
		return values.Empty(values.Get(before.Outputs, path))
	})
}

// AfterRead returns the state that a Read from before has brought.
func (p *Policy) AfterRead(urn resource.URN, before, read record.State) record.State {
	next, _ := p.afterRead(urn, before, read.Outputs)
	if next.Provider = read.Provider; !read.Provider.DiffsOutputs {
		next.Inputs = read.Inputs // what it compares with
	}
	return next
}
