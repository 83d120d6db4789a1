package decide

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Updated returns the state to store for the outputs of an update to news.
func (p Plan) Updated(r Resource, outputs resource.PropertyMap, succeeded bool) record.State {
	return p.settle(r, p.Question.State.AfterUpdate(outputs), succeeded)
}

// ReadBack is [Plan.Updated] for outputs that come from a Read after the update.
func (p *Policy) ReadBack(r Resource, plan Plan, outputs resource.PropertyMap, succeeded bool) record.State {
	next, _ := p.afterRead(r.URN, plan.Question.State, outputs)
	return plan.settle(r, next, succeeded)
}

func (p Plan) settle(r Resource, next record.State, succeeded bool) record.State {
	if !succeeded {
		return next
	}
	outputs := next.Outputs
	// A block that this update added starts afresh, as after a Create.
	for _, path := range values.AddedBlocks(r.State.Inputs, outputs, r.News) {
		next.Record = next.Record.With(path, record.Accepted)
	}
	for _, c := range values.Differences(r.State.Inputs, outputs, r.News) {
		// What had moved before the update is not the cloud's answer to it.
		drifted := !values.Indexed(c.OutputPath) && p.Question.State.Record.Of(c.OutputPath) == record.Moved &&
			!values.Empty(values.Get(p.Question.State.Outputs, c.OutputPath))
		if !values.Equal(c.OldInput, c.New) && (!c.OldOutput.IsArray() || !c.New.IsArray()) { // an array's elements speak for themselves
			next.Record, _ = next.Record.Unsettle(c.OutputPath)
		}
		if c.Added && c.Unset() && !drifted {
			next.Record = next.Record.With(c.OutputPath, record.Settled)
		}
		for _, adopted := range p.adopted {
			if values.Within(c.Path, adopted.Path) {
				next.Record = withAdopted(next.Record, c.OutputPath, adopted)
			}
		}
	}
	return next
}
