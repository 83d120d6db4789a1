package setup

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/segmentio/encoding/json"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// A holder is a resource that holdfast:data selects.
type holder struct {
	URN resource.URN `json:"urn"`
	// ProtectedBy is a rule's place, or the option's name, or "".
	ProtectedBy string `json:"protectedBy,omitempty"`
	// AllowedBy is the place of the rule that lets it go.
	AllowedBy string `json:"allowedBy,omitempty"`
	// BackedUpBy has the places of the rules that back it up.
	BackedUpBy []string `json:"backedUpBy,omitempty"`
}

// checkProtection goes by the rules alone: what this shell allows is for one run.
func (f *findings) checkProtection(judge loss.Judge, resources []*stack.Resource) {
	for _, r := range resources {
		if !r.Managed() || r.Delete {
			continue
		}
		if !r.Protect && judge.OptionRule(r.URN) != nil {
			f.Unstored = append(f.Unstored, r.URN)
		}
		if !judge.Rules.Catalog.HoldsData(r.URN) {
			continue
		}
		found := judge.Assess(loss.Question{Resource: r})
		h := holder{URN: r.URN, ProtectedBy: found.ProtectedBy}
		if found.Allowed() {
			h = holder{URN: r.URN, AllowedBy: found.AllowedBy}
		} else if found.ProtectedBy == loss.ByProgram {
			h.ProtectedBy = "protect: true"
		}
		for _, rule := range found.Backups {
			h.BackedUpBy = append(h.BackedUpBy, rule.Source)
		}
		f.Data = append(f.Data, h)
	}
}

// checkProgramShim says what keeps a plain `pulumi` from storing the protect option.
func (f *findings) checkProgramShim(p *project.Project) {
	f.stores = p.ListsProgramShim()
	switch {
	case p.Runtime == "":
	case !p.ListsProgramShim():
		f.Notes = append(f.Notes, report.Say("a new `holdfast init` would protect this project better: it adds the program's shim, "+
			"with which a protect rule holds from any folder, and stops a run before anything is deleted"))
	case !p.HasProgramShim():
		f.ProgramShimError = "the program's shim is missing or damaged; run `holdfast init`"
	case !p.FindsCommand():
		f.ProgramShimError = "the program's shim finds no holdfast on PATH or among the project's packages"
	}
}

func (f findings) dataItems() []report.Item {
	var unprotected, others []report.Item
	for _, h := range f.Data {
		item := report.Item{Level: report.Warning, Title: report.Say("not protected")}
		if h.ProtectedBy != "" {
			item = report.Item{Title: report.Say("protected by %s", h.ProtectedBy)}
		} else if h.AllowedBy != "" {
			item = report.Item{Title: report.Say("may go, by %s", h.AllowedBy)}
		}
		if h.BackedUpBy != nil {
			item.Title = report.Join(", ", item.Title, report.List("backed up by ", h.BackedUpBy))
		}
		item.Title = report.Join(" ", report.Say("%s (%s):", h.URN.Name(), string(h.URN.Type())), item.Title)
		if item.Level == report.Warning {
			unprotected = append(unprotected, item)
		} else {
			others = append(others, item)
		}
	}
	return shortened(append(unprotected, others...))
}

func (f findings) unstoredItems() []report.Item {
	var items []report.Item
	for _, urn := range f.Unstored {
		items = append(items, report.Item{Level: report.Warning, Title: report.Say("%s (%s)", urn.Name(), string(urn.Type()))})
	}
	return shortened(items)
}

// recorded is what a resource's record says of its properties.
type recorded struct {
	URN resource.URN `json:"urn"`
	// Kept properties differ from their inputs, and are known to be the cloud's answer to them.
	Kept []string `json:"kept,omitempty"`
	// Unproven ones differ for a cause that nobody knows.
	Unproven []string `json:"unproven,omitempty"`
}

func records(resources []*stack.Resource) []recorded {
	found := []recorded{}
	for _, r := range resources {
		// Decoding all the outputs would take most of the command's time.
		var outputs struct {
			Delta struct {
				Record map[string]any `json:"holdfast"`
			} `json:"__pulumi_raw_state_delta"`
		}
		if json.Unmarshal(r.Outputs.JSON, &outputs) != nil || outputs.Delta.Record == nil {
			continue
		}
		stored := record.Open(nil, resource.NewPropertyMapFromMap(map[string]any{
			string(values.DeltaKey): map[string]any{"holdfast": outputs.Delta.Record},
		})).Record
		if item := (recorded{r.URN, stored.Listed(record.Settled), stored.Listed(record.Absent)}); len(item.Kept)+len(item.Unproven) > 0 {
			found = append(found, item)
		}
	}
	return found
}
