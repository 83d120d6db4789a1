package decide

import (
	"context"
	"slices"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Created returns the record for a resource that was just created from r.News. Whatever the provider
// objects to at once can only be the cloud's way of storing those inputs, and is settled. It warns where
// that way is declared to change the value.
func (p *Policy) Created(ctx context.Context, r Resource, first Answer, provider Provider) (_ record.Record, warnings []decision.Message, err error) {
	settled := record.New(record.Accepted)
	_, err = p.newDraft(r, first, provider).through(ctx,
		dropping(func(d draft, c values.Difference) (*drop, error) {
			if isUnnamed(c) || d.hasStayed(c) {
				return nil, nil
			}
			if same, err := d.matcher().Same(c); err == nil && same != nil && same.Warn && same.Conditional() {
				warnings = append(warnings, d.sameBy(same, c))
			}
			// Dropped as a later run will drop it, so that the same causes come to light behind it.
			settled = settled.With(c.OutputPath, record.Settled)
			return &drop{cause: c, mayIgnore: c.OldOutput.IsNull()}, nil
		}),
		func(d draft, _ context.Context, causes []values.Difference) (*draft, error) {
			for _, c := range causes {
				d.verdicts = append(slices.Clip(d.verdicts), verdict{cause: c})
			}
			return &d, nil
		})
	return settled, warnings, err
}
