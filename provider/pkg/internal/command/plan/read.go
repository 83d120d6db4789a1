// Package plan reads a preview, and says what that run would destroy.
//
// [Read] takes both forms, the single document and the stream of events, and refuses a preview that
// failed or that it cannot fully account for. [Preview.Check] turns one into a report.
package plan

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const maxSteps = 1_000_000

type Preview struct {
	steps []*step
	// defaultProviders are those that it creates. Only an event log has their steps, and no summary counts them.
	defaultProviders []*stack.Resource
	// providers has the states of each provider resource, the new before the old.
	providers map[resource.URN][]*stack.Resource
	diagnostics
	listsEveryResource bool
	catalog            *rules.Catalog
}

type reader struct {
	Preview
	counts    map[apitype.OpType]int // steps by operation
	summary   map[apitype.OpType]int // nil until the change summary is read
	failed    bool
	succeeded bool // only the stream says so
	applied   bool // the events are those of an update
	document  bool // the single document has begun
	finished  bool // an object that held the summary has ended
	objects   int
	known     bool // the current object has a key of a preview
}

func Read(r io.Reader, catalog *rules.Catalog) (*Preview, error) {
	in := reader{counts: map[apitype.OpType]int{}}
	in.catalog, in.secretInputs, in.seen = catalog, map[resource.URN][]string{}, map[string]bool{}
	in.providers, in.componentsWithUnknownInputs = map[resource.URN][]*stack.Resource{}, map[resource.URN]bool{}
	scan := scanner{r: bufio.NewReaderSize(r, 64<<10)}
	err := scan.eachTopLevelField(in.field, in.endObject)
	switch {
	case in.failed || len(in.diagnostics.failed) > 0:
		return nil, in.failedResourcesError(in.steps)
	case err != nil:
		return nil, err
	case in.warnedOfWipe && len(in.decisions) == 0:
		return nil, protocol.Mismatch("one of its providers", true)
	case in.printedError && !in.succeeded:
		return nil, errors.New("the preview seems to have failed: the program printed an error; " + seeErrors +
			". If it did succeed, set PULUMI_ENABLE_STREAMING_JSON_PREVIEW=true, whose output says so")
	case in.objects == 0 && !scan.words:
		return nil, errors.New("it is empty: `pulumi preview --json` wrote nothing, so it failed or did not run")
	case in.objects == 0:
		return nil, fmt.Errorf("%w: it holds no JSON object; was --json left out?", errNotPreview)
	case in.applied:
		return nil, fmt.Errorf("%w: these are the events of an update that has already run", errNotPreview)
	case len(in.summary) == 0 && !in.succeeded:
		return nil, errors.New("it has no change summary: the preview is empty, or was cut off before its end")
	case in.onlyRefreshes():
		return nil, errors.New("it is the preview of a refresh, which says nothing of what an update would destroy; " +
			"use `pulumi preview --refresh --json`")
	}
	if err := in.checkStepsAgainstSummary(); err != nil {
		return nil, err
	}
	return &in.Preview, nil
}

func (in *reader) field(key string, dec *json.Decoder) error {
	late := in.finished
	switch key {
	case "steps", "diagnostics", "changeSummary":
		in.document = true
	case "preludeEvent", "resourcePreEvent", "summaryEvent":
		in.listsEveryResource = true
	case "sequence", "diagnosticEvent", "errorEvent", "cancelEvent", "resOpFailedEvent":
		late = false // These may follow the summary.
	default:
		return dec.Decode(new(json.RawMessage))
	}
	in.known = true
	bothForms := in.document && in.listsEveryResource
	if late || bothForms {
		return errors.New("it holds more than one preview; save each to a file of its own")
	}
	if err := in.value(key, dec); err != nil {
		return fmt.Errorf("%w (in %s)", pulumi.ExplainJSON(err), key)
	}
	return nil
}

func (in *reader) value(key string, dec *json.Decoder) error {
	switch key {
	case "steps":
		return streamArray(dec, func() error {
			s := new(step)
			return in.add(s, dec.Decode(s))
		})
	case "resourcePreEvent":
		var e streamEvent
		err := dec.Decode(&e)
		return in.add(e.step(), err)
	case "diagnostics":
		return streamArray(dec, func() error { return in.read(dec) })
	case "diagnosticEvent":
		return in.read(dec)
	case "changeSummary":
		return dec.Decode(&in.summary)
	case "summaryEvent":
		return in.readSummaryEvent(dec)
	case "errorEvent", "resOpFailedEvent":
		in.failed = true
	}
	return dec.Decode(new(json.RawMessage))
}

func (in *reader) readSummaryEvent(dec *json.Decoder) error {
	// Older CLIs write neither isPreview nor result.
	summary := apitype.SummaryEvent{IsPreview: true}
	err := dec.Decode(&summary)
	in.summary, in.applied = summary.ResourceChanges, !summary.IsPreview
	in.succeeded = summary.Result == apitype.OperationResultSucceeded
	unsuccessful := summary.Result != "" && !in.succeeded
	in.failed = in.failed || unsuccessful
	return err
}

func (in *reader) endObject() error {
	if !in.known {
		return fmt.Errorf("%w: it holds JSON with neither steps nor events", errNotPreview)
	}
	in.objects++
	in.known, in.finished = false, in.document || in.summary != nil
	return nil
}

func (in *reader) add(s *step, err error) error {
	n := len(in.steps) + 1
	_, known := counted[s.Op]
	switch {
	case err != nil:
		return fmt.Errorf("%w, at step %d", pulumi.ExplainJSON(err), n)
	case s.Op == opExtend:
		return nil
	case n > maxSteps:
		return errors.New("it has more than the limit of 1,000,000 steps")
	case !known:
		return unknownOperation(s.Op)
	case !s.URN.IsValid(), s.Old != nil && !s.oldObject().urn.IsValid():
		return fmt.Errorf("step %d has no valid URN", n)
	}
	// The CLI leaves out a state that it cannot serialize. An empty one counts as a real resource.
	if s.Old == nil {
		s.Old = &stack.Resource{Custom: true}
	}
	if s.New == nil {
		s.New = &stack.Resource{Custom: true}
	}
	s.New.URN = s.URN
	if providers.IsProviderType(s.URN.Type()) {
		in.providers[s.URN] = append(in.providers[s.URN], s.New, s.Old)
	}
	if providers.IsDefaultProvider(s.URN) {
		if s.creates() {
			in.defaultProviders = append(in.defaultProviders, s.New)
		}
		return nil
	}
	declared, err := in.catalog.For(rules.PackageOf(s.URN.Type()))
	if err != nil {
		return err
	}
	if s.Op == opUpdate || s.Op == opReplace {
		s.declaredWipes = wipedBy(declared, s)
	}
	if !s.New.Custom && s.Op != opDelete && s.New.Inputs.Map().ContainsUnknowns() {
		in.componentsWithUnknownInputs[s.URN] = true
	}
	s.Diffs = nil
	if s.Op == opSame && !providers.IsProviderType(s.URN.Type()) {
		s.New.Inputs, s.New.Outputs = stack.Properties{}, stack.Properties{} // They are the old ones.
	}
	if s.Op != opReplace && s.Op != opCreateReplacement {
		s.DetailedDiff = nil
	}
	in.counts[s.Op]++
	in.steps = append(in.steps, s)
	return nil
}

// onlyRefreshes recognises `pulumi refresh --preview-only`, whose updates and deletes are those of the
// state. Any other run that refreshes has a second step for the stack, or for what it destroys.
func (in *reader) onlyRefreshes() bool {
	refreshed := map[resource.URN]bool{}
	for _, s := range in.steps {
		switch {
		case s.Op == opRefresh:
			refreshed[s.URN] = true
		case refreshed[s.URN] || s.URN.Type() == resource.RootStackType:
			return false
		}
	}
	return len(refreshed) > 0
}

func (in *reader) checkStepsAgainstSummary() error {
	for _, op := range slices.Sorted(maps.Keys(in.summary)) {
		if _, known := counted[op]; !known {
			return unknownOperation(op)
		}
	}
	for _, op := range slices.Sorted(maps.Keys(counted)) {
		want, got := in.summary[op], in.counts[op]
		miscounted := counted[op] && got != want
		hidden := strings.Contains(string(op), "replace") && got < want
		if miscounted || hidden {
			return fmt.Errorf("its change summary counts %s, but it lists %d: it is incomplete or was edited",
				report.CountWithNoun(want, string(op)+" step"), got)
		}
	}
	return nil
}

func unknownOperation(op apitype.OpType) error {
	return fmt.Errorf("it holds the operation %.40q, which this version of Holdfast does not know and cannot judge", op)
}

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
	decisions                   []resourceMessage
	failed                      []resource.URN // "" for an error of the whole run
	seen                        map[string]bool
	providerNotAsked            []resource.URN
	componentsWithUnknownInputs map[resource.URN]bool
	secretInputs                map[resource.URN][]string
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
		d.providerNotAsked = append(d.providerNotAsked, urn)
	}
	if entry.Severity == "info#err" && errorLine.MatchString(entry.Message) {
		d.printedError = true
	}
	if entry.Severity == "warning" && strings.Contains(message, "holdfast: "+string(rules.Destructive)) {
		d.warnedOfWipe = true
	}
	event, err := protocol.DecodeEventOrNil(strings.TrimPrefix(message, "debug: "))
	if event == nil || !urn.IsValid() {
		return err
	}
	d.componentsWithUnknownInputs[urn] = d.componentsWithUnknownInputs[urn] || event.UnknownInputs
	d.secretInputs[urn] = append(d.secretInputs[urn], event.Secrets...)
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

func (d *diagnostics) failedResourcesError(steps []*step) error {
	var lines []string
	listed := map[resource.URN]bool{}
	for _, found := range d.decisions {
		if found.Outcome == rules.Deny {
			listed[found.urn] = true
			lines = append(lines, prose.Printable(typeAndName(found.urn)+": "+found.Decision.String()))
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
			lines = append(lines, prose.Printable(typeAndName(s.URN)+": it would be destroyed, and has Pulumi's protect option"))
		}
	}
	for _, urn := range d.failed {
		if urn.IsValid() && urn.Type() != resource.RootStackType && !listed[urn] {
			listed[urn] = true
			lines = append(lines, prose.Printable(typeAndName(urn)+": error"))
		}
	}
	if more := len(lines) - maxFailuresShown; more > 0 {
		lines = append(lines[:maxFailuresShown], fmt.Sprintf("%d more", more))
	}
	return report.ListError{Summary: "the preview failed; " + seeErrors, Items: lines}
}

func typeAndName(urn resource.URN) string {
	if !urn.IsValid() {
		return string(urn)
	}
	return string(urn.Type()) + " " + urn.Name()
}
