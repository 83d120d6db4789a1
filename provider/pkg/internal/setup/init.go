package setup

import (
	"errors"
	"os"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/pulumicli"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/settings"
)

// Init plans a shim for each plugin that is named, listed already, or used by the program or a stack.
// None is ever dropped: a stack in another backend may still need it.
func Init(p *project.Project, named []project.Plugin, catalog rules.Catalog) (*Plan, error) {
	exempt, err := project.ReadExemptions(nil)
	if err != nil {
		return nil, err
	}
	// Rules that cannot be read would stop every run from now on.
	if _, err := rules.Load(os.Getenv(settings.RulesVariable), p.Root()); err != nil {
		return nil, err
	}
	s := &survey{project: p, cli: pulumicli.New("", p.Root()), exempt: exempt}
	resources, err := s.look()
	if err != nil {
		return nil, err
	}
	shims, err := s.shims(named)
	if err != nil {
		return nil, err
	}
	if len(shims)+len(s.used) == 0 {
		lines := []string{"found no provider in the program or its stacks; name one, as in: holdfast init aws@7.1.0"}
		for _, note := range s.notes {
			lines = append(lines, note.String())
		}
		return nil, errors.New(strings.Join(lines, "\n"))
	}

	plan, err := newPlan(p, shims)
	if err != nil {
		return nil, err
	}
	plan.Notes = s.notes
	if len(shims) > 0 {
		for _, f := range project.ShimFiles(shims) {
			plan.want(f)
		}
	}
	if !plan.exists(rulesFile) {
		text, err := starterRules(resources, catalog)
		if err != nil {
			return nil, err
		}
		plan.want(project.File{Path: rulesFile, Text: text})
	}
	return plan, nil
}
