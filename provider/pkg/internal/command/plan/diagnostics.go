package plan

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

const (
	maxFailuresShown = 50

	unknownConfiguration = "The provider for this resource has inputs that are not known during preview"

	seeErrors = "its errors can hold values, so read them in the file or run `pulumi preview`"
)

type resourceMessage struct {
	explain.Message
	urn resource.URN
}

// diagnostics keeps the guard's decisions and the fact of each error. Any other text can hold values.
type diagnostics struct {
	decisions []resourceMessage
	failed    []resource.URN // "" for an error of the whole run
	seen      map[string]bool
	// unseen holds what its provider was not asked about.
	unseen []resource.URN
	// unknownInputs has the components that have one.
	unknownInputs map[resource.URN]bool
	// secrets are as the guard's events have them.
	secrets map[resource.URN][]string
	// warnedOfWipe is set if a guard has done so in words. One that sends no event with them is too old.
	warnedOfWipe bool
	// printedError is set if the program wrote an error to standard error. When a YAML program does
	// not compile, that is the only trace of the failure in the single document.
	printedError bool
}

// A program can write diagnostics too, and a report shows an outcome and an effect as its own prose.
var plainProse = regexp.MustCompile(`^[a-z][A-Za-z ,;'-]*$`)

func (d *diagnostics) read(dec *json.Decoder) error {
	var entry apitype.DiagnosticEvent
	if err := dec.Decode(&entry); err != nil {
		return err
	}
	message := colors.Never.Colorize(entry.Message) // The stream keeps Pulumi's colour directives.
	urn := resource.URN(entry.URN)
	if entry.Severity == "error" {
		d.failed = append(d.failed, urn)
	}
	if entry.Severity == "warning" && strings.Contains(entry.Message, unknownConfiguration) {
		d.unseen = append(d.unseen, urn)
	}
	if entry.Severity == "info#err" && errorLine.MatchString(entry.Message) {
		d.printedError = true
	}
	if entry.Severity == "warning" && strings.Contains(message, "holdfast: "+string(rules.Destructive)) {
		d.warnedOfWipe = true
	}
	event, err := protocol.Decode(strings.TrimPrefix(message, "debug: "))
	if event == nil || !urn.IsValid() {
		return err
	}
	d.unknownInputs[urn] = d.unknownInputs[urn] || event.UnknownInputs
	d.secrets[urn] = append(d.secrets[urn], event.Secrets...)
	for _, found := range event.Messages {
		if !plainProse.MatchString(string(found.Outcome)) {
			continue
		}
		found.Remedies = slices.DeleteFunc(found.Remedies, func(r explain.Remedy) bool { return !plainProse.MatchString(r.Effect) })
		if key := string(urn) + found.Decision.String(); !d.seen[key] {
			d.seen[key] = true
			d.decisions = append(d.decisions, resourceMessage{found, urn})
		}
	}
	return nil
}

// failure says which resources failed, and why where it was the guard that refused.
func (d *diagnostics) failure(steps []*step) error {
	var lines []string
	listed := map[resource.URN]bool{}
	for _, found := range d.decisions {
		if found.Outcome == rules.Deny {
			listed[found.urn] = true
			lines = append(lines, prose.Printable(label(found.urn)+": "+found.Decision.String()))
			for _, r := range found.Remedies {
				lines = append(lines, prose.Printable(strings.TrimSuffix("  "+r.Effect+": "+r.Setting, ": ")))
			}
		}
	}
	for _, s := range steps {
		replacedProtected := s.Op == opReplace && s.New.Protect
		ends := s.Op == opDelete || replacedProtected
		if ends && s.Old.Protect && !listed[s.URN] {
			listed[s.URN] = true
			lines = append(lines, prose.Printable(label(s.URN)+": it would be destroyed, and has Pulumi's protect option"))
		}
	}
	for _, urn := range d.failed {
		if urn.IsValid() && urn.Type() != resource.RootStackType && !listed[urn] {
			listed[urn] = true
			lines = append(lines, prose.Printable(label(urn)+": error"))
		}
	}
	if more := len(lines) - maxFailuresShown; more > 0 {
		lines = append(lines[:maxFailuresShown], fmt.Sprintf("%d more", more))
	}
	return report.ListError{Summary: "the preview failed; " + seeErrors, Items: lines}
}

// label names a resource as the CLI's table does.
func label(urn resource.URN) string {
	if !urn.IsValid() {
		return string(urn)
	}
	return string(urn.Type()) + " " + urn.Name()
}
