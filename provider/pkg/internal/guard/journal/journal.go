// Package journal tells each of a run's processes what the stack holds at this moment. An export in the middle of an
// update is at least as new as its start, and on Pulumi Cloud no newer. So one export is taken as the start, and the
// steps of all the guards and of the program's shim are added to it.
package journal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type Engine interface {
	Args() pulumi.Args
	// Folder returns "" if the engine's other plugins cannot be found.
	Folder() (string, error)
	Export(stack string, showSecrets bool) ([]byte, error)
}

const exportOp stack.Op = "export"

// maxExports leaves one for the values of secrets, or for a second try at the right stack.
const maxExports = 2

// A Journal is one process's part in a run. It is safe for concurrent use.
type Journal struct {
	engine  Engine
	catalog *rules.Catalog
	log     *log

	mu      sync.Mutex
	exports int
	// entries are those of the log so far. The stack has had the first applied of them.
	entries []entry
	applied int
	stack   *stack.Stack
	// start is the export that the stack is built on. revealed is a later one with the values of secrets.
	start    *entry
	revealed []byte
	failure  error
}

func Open(engine Engine, catalog *rules.Catalog, reporting bool) *Journal {
	folder, args := engine.Folder, engine.Args()
	// A preview calls no Delete. Only the shim's check for --ignore-protect needs the steps of others.
	previews := args.Command == "preview" || args.IsOn("preview-only")
	alone := previews && !args.IsOn(pulumi.IgnoreProtect)
	if reporting || alone {
		folder = func() (string, error) { return "", nil }
	}
	return &Journal{engine: engine, catalog: catalog, log: newLog(folder)}
}

// Record adds a step. It must come before the engine hears of that. If it cannot be added, every later [Journal.View] of
// the run fails.
func (j *Journal) Record(step stack.Step) {
	if step.At.IsZero() {
		step.At = time.Now()
	}
	var properties []byte
	if step.Inputs.RawJSON != nil {
		properties = slices.Concat(step.Inputs.RawJSON, []byte("\n"), step.Outputs.RawJSON)
	}
	j.log.append(step, properties)
}

// View calls look with the stack as it is now, which look must not keep.
func (j *Journal) View(anyURN resource.URN, look func(*stack.Stack) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.failure == nil {
		j.failure = j.catchUp(anyURN.Stack().String())
	}
	if j.failure != nil {
		return UnreadableError{j.failure}
	}
	return look(j.stack)
}

func (j *Journal) HasProgramsProtectOption(urn resource.URN) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	more, err := j.log.read()
	j.entries, j.failure = append(j.entries, more...), cmp.Or(j.failure, err)
	return j.failure != nil || slices.ContainsFunc(j.entries, func(e entry) bool { return e.Op == stack.Protect && e.URN == urn })
}

type UnreadableError struct{ error }

// RevealSecrets gives the stack the values of its secrets, and reports whether it has them. It has not if their passphrase is typed.
func (j *Journal) RevealSecrets(anyURN resource.URN) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.exports < maxExports {
		j.exports = maxExports
		text, err := j.engine.Export(j.engine.Args().LastValue("stack"), true)
		if err == nil && isStateOf(text, anyURN.Stack().String()) {
			j.revealed, j.stack, j.applied = text, nil, 0
		}
	}
	return j.revealed != nil
}

func (j *Journal) catchUp(name string) error {
	more, err := j.log.read()
	j.entries = append(j.entries, more...)
	if err != nil {
		return err
	}
	if j.start == nil && !j.takeEarliestExport() {
		if err := j.export(name); err != nil {
			return err
		}
		return j.catchUp(name) // Steps may have come in the meantime, and so may an earlier export.
	}
	if j.stack == nil {
		if err := j.build(); err != nil {
			return err
		}
	}
	for ; j.applied < len(j.entries); j.applied++ {
		if err := j.apply(&j.entries[j.applied]); err != nil {
			return err
		}
	}
	return nil
}

// takeEarliestExport takes the earliest export that is still to be had. A resource that leaves the state with no Delete, ahead of
// what it lies in, may be missing from a later one.
func (j *Journal) takeEarliestExport() bool {
	for i := range j.entries {
		if e := j.entries[i]; e.Op == exportOp && j.log.fetch(&e) == nil {
			j.start = &e
			return true
		}
	}
	return false
}

// export tries the stack by its bare name too, since somebody may have selected another.
func (j *Journal) export(name string) (err error) {
	for _, asked := range []string{j.engine.Args().LastValue("stack"), name} {
		if j.exports == maxExports {
			break
		}
		j.exports++
		var text []byte
		if text, err = j.engine.Export(asked, false); err == nil && isStateOf(text, name) {
			j.log.append(stack.Step{Op: exportOp, At: time.Now()}, text)
			return nil
		}
	}
	return cmp.Or(err, errors.New("`pulumi stack export` shows the state of another stack"))
}

// isStateOf takes an empty state for that of any stack.
func isStateOf(export []byte, name string) bool {
	first := firstURN.FindSubmatch(export)
	return first == nil || string(first[1]) == name
}

var firstURN = regexp.MustCompile(`"urn":\s*"urn:pulumi:([^:]*)::`)

func (j *Journal) build() error {
	resources, err := stack.Decode(j.start.properties)
	if err != nil {
		return err
	}
	if j.revealed != nil {
		later, err := stack.Decode(j.revealed)
		if err != nil {
			return err
		}
		revealed := stack.New(later, time.Now(), j.catalog)
		for _, r := range resources {
			for _, same := range revealed.EntriesOf(r.URN) {
				if same.ID == r.ID && same.Created.Equal(r.Created) {
					r.Inputs, r.Outputs = same.Inputs, same.Outputs
				}
			}
		}
	}
	j.stack = stack.New(resources, j.start.At, j.catalog)
	return nil
}

func (j *Journal) apply(e *entry) error {
	if e.Op == exportOp {
		return nil
	}
	if err := j.log.fetch(e); err != nil {
		// The engine closes a provider that it deletes. That has created nothing, and at most read itself and what the state has.
		stored := slices.ContainsFunc(j.stack.EntriesOf(e.URN), func(r *stack.Resource) bool { return r.ID == e.NewID })
		read := e.Op == stack.Read || e.Op == stack.Import
		harmless := stored || providers.IsProviderType(e.URN.Type())
		if read && harmless {
			return nil
		}
		return fmt.Errorf("the plugin that has just written %s has ended, and cannot say what it wrote", e.URN)
	}
	inputs, outputs, _ := bytes.Cut(e.properties, []byte("\n"))
	e.Inputs, e.Outputs = stack.PropertiesFromJSON(inputs), stack.PropertiesFromJSON(outputs)
	j.stack.Apply(e.Step)
	return nil
}

// CheckApprovals stops the update of a command, before it changes anything, if an approval was for another object. The
// engine holds the stack's lock by now. This is also the export that comes before the first deletion.
func (j *Journal) CheckApprovals(anyURN resource.URN, approved loss.Approvals) error {
	if len(approved) == 0 {
		return nil
	}
	return j.View(anyURN, approved.CheckSameObjects)
}

// RefuseProtectedRemovals is for the moment before the deletions begin, since no guard is asked about a resource that is retained or
// deletedWith another. It refuses what lacks its backup, and what --ignore-protect would let go though nobody has named it.
func (j *Journal) RefuseProtectedRemovals(anyURN resource.URN, run pulumi.RunPolicy, isRegistered func(resource.URN) bool) error {
	args := j.engine.Args()
	ignoresProtect, lacksBackups := args.IsOn(pulumi.IgnoreProtect), run.Rules.HasBackupUnderPlainPulumi()
	nothingToHold := !ignoresProtect && !lacksBackups
	reportWillTell := run.Settings.OnlyReports || args.PreviewsAsJSON()
	if nothingToHold || reportWillTell {
		return nil
	}
	leaves := func(r *stack.Resource) bool {
		inProgram := isRegistered(r.URN) || r.Fate == stack.Stays || r.Replaced
		// With --target or --exclude it may well stay, so there its Delete decides, if it gets one.
		decidedByDelete := args.IsNarrowed() && !r.RetainOnDelete && r.DeletedWith == ""
		inReach := args.MayDelete(r.URN) && !run.Request.OutOfReach[r.URN]
		return !inProgram && !r.IsOldHalf && !decidedByDelete && inReach
	}
	return j.View(anyURN, func(s *stack.Stack) error {
		for _, r := range s.All() {
			if !lacksBackups || !r.HasObjectToDelete() || !leaves(r) {
				continue
			}
			if rule := run.Judge.BlockingBackupRule(r); rule != nil {
				return explain.NotDeleted(r.URN, []explain.Message{explain.NeedsBackupFirst(r.URN, rule)})
			}
		}
		if !ignoresProtect {
			return nil
		}
		return explain.RefuseUnnamedProtected(run.Judge.HeldOnlyByProtectOption(s, leaves), "which --ignore-protect would let leave the stack", args.Command, run.Judge.Allow)
	})
}
