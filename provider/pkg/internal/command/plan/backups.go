package plan

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// A Backup is one run of a rule's command, for a resource that is to lose its data.
type Backup struct {
	URN resource.URN `json:"urn"`
	// Place is the last line that the command has printed.
	Place string `json:"place,omitempty"`

	Rule   *rules.Rule     `json:"-"`
	Stored *stack.Resource `json:"-"`
	// Cause is the first property that brings the loss about, if any does. News are the inputs that the preview knows.
	Cause resource.PropertyPath `json:"-"`
	News  resource.PropertyMap  `json:"-"`
}

// BackedUp notes where a backup is, by its command's word.
func (r *Result) BackedUp(b *Backup, place string) {
	b.Place = place
	r.Notes = append(r.Notes, report.Say("%s is backed up: %s", b.URN.Name(), place))
}

func (c *change) backUp(by []*rules.Rule, s *step) {
	if !c.Destroys || slices.ContainsFunc(c.Causes, func(one cause) bool { return one.Kind == kindNotFound }) {
		return
	}
	b := Backup{URN: c.URN, Stored: c.stored, News: s.New.Inputs.Map()}
	if at := slices.IndexFunc(c.Causes, func(one cause) bool { return one.path != nil }); at >= 0 {
		b.Cause = c.Causes[at].path
	}
	for _, b.Rule = range by {
		c.backups, c.BackedUpBy = append(c.backups, new(b)), append(c.BackedUpBy, b.Rule.Source)
	}
}
