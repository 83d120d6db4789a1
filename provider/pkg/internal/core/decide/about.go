package decide

import (
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// about describes a cause for its message.
func (d draft) about(c values.Difference) explain.Cause {
	first, _ := d.rule(c) // The verdict reports a rule that fails.
	return explain.Cause{
		URN: d.URN, Path: c.Path, Ruled: first != nil, Kind: d.kindOf(c), Obstacle: d.obstacle(c), Helper: condition.HelperFor(c.OldOutput, c.New),
		Hatch: d.Settings.Hatch, Offline: !d.Settings.Live,
		Unadoptable: d.mayAddress(c) && contradicted(c) || first.Is(decision.Replace),
	}
}

// kindOf says why no reason applies to the cause.
func (d draft) kindOf(c values.Difference) decision.CauseKind {
	switch {
	case d.live.gone:
		return decision.Gone
	case isUnnamed(c):
		return decision.Unnamed
	case c.New.ContainsUnknowns():
		return decision.Unknown
	case !c.OldOutput.IsNull() && d.declared.IsBlank(d.URN, c.Path, c.OldOutput):
		return decision.EditedOverBlank
	case c.Shuffled && !c.Unedited:
		return decision.Reordered
	case c.Unedited && d.state.Record.CreateFailed():
		return decision.HalfCreated
	case c.Unedited && d.state.Record.Of(c.OutputPath) == record.Moved:
		return decision.Drifted
	case (c.Unedited || c.OldInput.IsNull()) && values.Empty(c.OldOutput) && !values.Empty(c.New):
		return decision.NotInState
	case c.Unedited && !values.Alike(c.OldOutput, c.New) && !values.Empty(c.New) && !values.Defaulted(d.News, c.Path):
		return decision.Differs // A same rule may have let the input into the state.
	case c.Unedited:
		return decision.Unexplained
	case c.New.IsNull():
		return decision.Removed
	case d.declared.IsLocator(d.URN, c.Path):
		return decision.Relocated
	case values.Defaulted(d.News, c.Path):
		return decision.NewDefault
	case d.State.CanHoldRecord() && d.State.Record.Of(c.OutputPath) == record.Absent:
		return decision.Differs // An import makes up the stored inputs.
	}
	return decision.Edited
}

func (d draft) obstacle(c values.Difference) decision.Obstacle {
	switch declared, updatable := d.declared.Obstacle(d.URN, d.ID, c), d.config.Updatable; {
	case d.live.gone:
		return decision.Missing
	case declared != decision.NoObstacle:
		return declared
	case updatable != nil && !updatable(string(d.URN.Type())):
		return decision.NoUpdate
	case d.Stock:
		return decision.Stock
	case d.live.unreadable:
		return decision.Unreadable
	case d.config.Installed && !d.declared.ListsIdentity():
		return decision.Undeclared
	}
	return decision.NoObstacle
}
