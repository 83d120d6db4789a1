package preview

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/report"
)

const (
	maxFailuresShown = 50

	seeErrors = "its errors can hold values, so read them in the file or run `pulumi preview`"
)

// A logged is one of the guard's, and the resource that it is about.
type logged struct {
	decision.Decision
	urn resource.URN
}

// diagnostics keeps the guard's decisions and the fact of each error. Any other text can hold values.
type diagnostics struct {
	decisions []logged
	failed    []resource.URN // "" for an error of the whole run
	seen      map[logged]bool
	// printedError is set if the program wrote an error to standard error. When a YAML program does
	// not compile, that is the only trace of the failure in the single document.
	printedError bool
}

func (d *diagnostics) read(dec *json.Decoder) error {
	var entry struct {
		URN      resource.URN `json:"urn"`
		Message  string       `json:"message"`
		Severity string       `json:"severity"`
	}
	if err := dec.Decode(&entry); err != nil {
		return err
	}
	if entry.Severity == "error" {
		d.failed = append(d.failed, entry.URN)
	}
	if entry.Severity == "info#err" && errorLine.MatchString(entry.Message) {
		d.printedError = true
	}
	if entry.Severity == "debug" || !entry.URN.IsValid() || !strings.Contains(entry.Message, "holdfast: ") {
		return nil
	}
	if d.seen == nil {
		d.seen = map[logged]bool{}
	}
	// The stream keeps Pulumi's colour directives.
	for _, found := range decision.Parse(colors.Never.Colorize(entry.Message)) {
		// An error is the provider's text, in which only a refusal is the guard's.
		if entry.Severity == "error" && found.Outcome != decision.Deny {
			continue
		}
		found.Warn = entry.Severity == "warning"
		if next := (logged{found, entry.URN}); !d.seen[next] {
			d.seen[next] = true
			d.decisions = append(d.decisions, next)
		}
	}
	return nil
}

// failure says which resources failed, and why where it was the guard that refused.
func (d *diagnostics) failure() error {
	var lines []string
	listed := map[resource.URN]bool{}
	for _, found := range d.decisions {
		if found.Outcome == decision.Deny {
			listed[found.urn] = true
			lines = append(lines, report.Printable(label(found.urn)+": "+found.String()))
		}
	}
	for _, urn := range d.failed {
		if urn.IsValid() && urn.Type() != resource.RootStackType && !listed[urn] {
			listed[urn] = true
			lines = append(lines, report.Printable(label(urn)+": error"))
		}
	}
	if more := len(lines) - maxFailuresShown; more > 0 {
		lines = append(lines[:maxFailuresShown], fmt.Sprintf("%d more", more))
	}
	return errors.New(strings.Join(append([]string{"the preview failed; " + seeErrors}, lines...), "\n  - "))
}

// label names a resource as the CLI's table does.
func label(urn resource.URN) string {
	if !urn.IsValid() {
		return string(urn)
	}
	return string(urn.Type()) + " " + urn.Name()
}
