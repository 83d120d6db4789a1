package setup

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/segmentio/encoding/json"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type statusJSON struct {
	Status           report.Status   `json:"status"`
	Providers        []provider      `json:"providers"`
	Rules            []rule          `json:"rules"`
	Resources        []recordSummary `json:"resources"`
	Data             []dataHolder    `json:"data,omitempty"`
	Unstored         []resource.URN  `json:"unstored,omitempty"`
	updateWouldStore bool
	ProgramShimError string        `json:"programShimError,omitempty"`
	ProgramError     string        `json:"programError,omitempty"`
	Notes            []report.Line `json:"notes,omitempty"`
}

func Status(p *project.Project, name string, builtIn *rules.Catalog) (report.Report, error) {
	cli := pulumi.New("", p.Root())
	var (
		asking               sync.WaitGroup
		program              []project.Plugin
		state                pulumi.State
		programErr, stateErr error
	)
	asking.Go(func() { program, programErr = cli.ProgramPlugins() })
	asking.Go(func() { state, stateErr = cli.StateWithoutSecrets(name) })
	own, rulesErr := project.Rules(p.Root())
	exempt, exemptErr := project.ReadExemptions(own.Exempt, nil)
	asking.Wait()
	if err := errors.Join(stateErr, rulesErr, exemptErr); err != nil {
		return report.Report{}, err
	}

	f := statusJSON{Providers: providers(p, append(program, state.AllPlugins()...), state.Managing(), exempt), Resources: records(state.Resources)}
	if err := f.checkSettings(state.Resources); err != nil {
		return report.Report{}, err
	}
	judge := loss.NewJudge(own, plugins.Catalog(p, builtIn), nil)
	f.Rules = matchRules(own, judge.Rules, state, f.exempt(), p.ListsProgramShim(), func() []*stack.Resource { return f.otherStacks(cli, state) })
	f.checkStackNames(own, cli)
	f.checkProtection(judge, state.Resources)
	f.checkProgramShim(p)
	for _, name := range own.NotExempt {
		f.Notes = append(f.Notes, report.Say("%s is not exempt: only the shared file can exempt a provider from its rules", name))
	}
	if programErr != nil {
		f.ProgramError = programErr.Error()
	}
	return f.report(), nil
}

// checkSettings reads the variables as each guard will, under its plugin's name or its package's.
func (f *statusJSON) checkSettings(resources []*stack.Resource) error {
	names := map[string]bool{"": true}
	for _, p := range f.Providers {
		names[p.Name] = true
	}
	for _, r := range resources {
		names[rules.PackageOf(r.URN.Type())] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if _, err := rules.ReadSettings(name, os.Getenv); err != nil {
			return err
		}
	}
	if allowed := strings.TrimSpace(os.Getenv(rules.AllowVariable)); allowed != "" {
		f.Notes = append(f.Notes, report.Say(rules.AllowVariable+" is set, and lifts deny and protect from: %s", allowed))
	}
	return nil
}

func (f *statusJSON) exempt() map[string]bool {
	names := map[string]bool{}
	for _, p := range f.Providers {
		names[p.Name] = names[p.Name] || p.State == exempted
	}
	return names
}

// checkStackNames finds the rules that name a stack which is not there, as after `pulumi stack rename`. An allow rule that
// matches nothing costs nothing.
func (f *statusJSON) checkStackNames(own rules.Rules, cli pulumi.CLI) {
	stacks := sync.OnceValues(cli.Stacks)
	for i, r := range own.All() {
		rest, isURN := strings.CutPrefix(r.Resource.Pattern(), resource.URNPrefix)
		name, _, _ := strings.Cut(rest, resource.URNNameDelimiter)
		if found := f.Rules[i]; !isURN || strings.ContainsAny(name, `*\`) || r.Allows() || found.Matches+found.Exempt > 0 || found.OtherStack {
			continue
		}
		if all, err := stacks(); err == nil && !slices.ContainsFunc(all, func(s pulumi.Stack) bool { return path.Base(s.Name) == name }) {
			f.Rules[i].UnknownStack = name
		}
	}
}

func (f *statusJSON) otherStacks(cli pulumi.CLI, own pulumi.State) []*stack.Resource {
	stacks, err := cli.Stacks()
	if err != nil {
		f.Notes = append(f.Notes, report.Say("a rule may match in another stack: %s", err.Error()))
	}
	stacks = slices.DeleteFunc(stacks, func(s pulumi.Stack) bool {
		return len(own.Resources) > 0 && s.Name == string(own.Resources[0].URN.Stack())
	})
	var resources []*stack.Resource
	states, errs := cli.States(stacks)
	for i, state := range states {
		resources = append(resources, state.Resources...)
		if errs[i] != nil {
			f.Notes = append(f.Notes, report.Say("a rule may match in the stack %s: %s", stacks[i].Name, errs[i].Error()))
		}
	}
	return resources
}

type plainPulumiGuarding string

const (
	guarded      plainPulumiGuarding = "guarded"
	exempted     plainPulumiGuarding = "exempt"
	unguarded    plainPulumiGuarding = "unguarded"
	stops        plainPulumiGuarding = "stops"
	needsNoGuard plainPulumiGuarding = "components"
)

type provider struct {
	Name    string              `json:"name"`
	Version string              `json:"version,omitempty"`
	State   plainPulumiGuarding `json:"state"`
	Detail  report.Line         `json:"detail"`
	Runs    string              `json:"runs,omitempty"`
}

const (
	ownPlugin      = "holdfast"
	officialPlugin = "official"
)

func (p provider) fails() bool { return p.State == unguarded || p.State == stops }

func providers(p *project.Project, used, managing []project.Plugin, exempt project.Exemptions) []provider {
	slices.SortFunc(used, project.Plugin.Compare)
	found := []provider{}
	for _, plugin := range slices.CompactFunc(used, func(a, b project.Plugin) bool { return a.Compare(b) == 0 }) {
		route, e := plugins.AccessOf(p, plugin)
		runs := ownOrOfficialPlugin(plugin, route, e)
		// No exemption takes the guard out of Holdfast's own plugin.
		state, detail := guardingOf(p, plugin, route, e, exempt[plugin.Name] && runs != ownPlugin)
		manages := slices.ContainsFunc(managing, func(other project.Plugin) bool { return other.Name == plugin.Name })
		if !manages && state == unguarded && isSource(route, e) {
			state, detail = needsNoGuard, report.Say("it manages no resource")
		}
		found = append(found, provider{plugin.Name, plugin.Version, state, detail, runs})
	}
	return found
}

func ownOrOfficialPlugin(plugin project.Plugin, route plugins.Access, e project.Entry) string {
	switch {
	case !plugin.HasHoldfastPlugin() || !route.Guarded():
		return ""
	case route == plugins.GuardBuiltIn:
		return ownPlugin
	}
	path, _ := plugins.LocateInstalled(project.Plugin{Name: plugin.Name, Version: cmp.Or(plugin.Version, e.Version)})
	asksForOwn := plugin.IsHoldfastPlugin() || e.IsHoldfastPlugin()
	if willInstall := path == "" && asksForOwn; willInstall || project.HasGuardBuiltIn(path) {
		return ownPlugin
	}
	return officialPlugin
}

func guardingOf(p *project.Project, plugin project.Plugin, route plugins.Access, e project.Entry, exempt bool) (plainPulumiGuarding, report.Line) {
	switch {
	case route != plugins.AttachedForDebugging && plugin.ReadsEntriesFromOwnFolder() && p.LacksCopy():
		return stops, report.Say("it looks for the shims in the program's folder, %s, which lacks them; run `holdfast init`", p.ProgramFolder())
	case route == plugins.GuardBuiltIn:
		return guarded, report.Say("it has the guard built in")
	case route == plugins.BrokenShim:
		return stops, report.Say("its shim is missing or damaged; run `holdfast init`")
	case route == plugins.ThroughShim && !p.FindsCommand():
		return stops, report.Say("its shim finds no holdfast on PATH or among the project's packages")
	case exempt:
		return exempted, report.Say("it is exempt")
	case route == plugins.AttachedForDebugging:
		return unguarded, report.Say("PULUMI_DEBUG_PROVIDERS attaches to it directly; unset that variable")
	case route == plugins.ThroughShim:
		return guarded, report.Say("by the shim in %s", project.ShimFolder+"/"+e.String())
	case isSource(route, e):
		return unguarded, report.Say("it is source code that a language host runs, which cannot be guarded; exempt it in holdfast.yaml")
	case route == plugins.UnguardedByProjectPath:
		return unguarded, report.Say("the project gives its path under %s; remove that entry and run `holdfast init`, or exempt it in holdfast.yaml", e.Key)
	case p.HasProgramShim():
		return unguarded, report.Say("a plain `pulumi` obeys only protect for it; run `holdfast init`, or exempt it in holdfast.yaml")
	}
	return unguarded, report.Say("a plain `pulumi` ignores every rule for it; run `holdfast init`, or exempt it in holdfast.yaml")
}

func isSource(route plugins.Access, e project.Entry) bool {
	inFolder := route == plugins.UnguardedByProjectPath && project.IsSourceFolder(e.Dir, e.Name)
	return route == plugins.UnguardedSourceCode || inFolder
}

type dataHolder struct {
	URN         resource.URN `json:"urn"`
	ProtectedBy string       `json:"protectedBy,omitempty"`
	AllowedBy   string       `json:"allowedBy,omitempty"`
	BackedUpBy  []string     `json:"backedUpBy,omitempty"`
}

// checkProtection goes by the rules alone: what this shell allows is for one run.
func (f *statusJSON) checkProtection(judge loss.Judge, resources []*stack.Resource) {
	for _, r := range resources {
		if !r.IsManagedObject() || r.IsOldHalf {
			continue
		}
		if !r.Protect && judge.RuleSettingProtectOption(r.URN) != nil {
			f.Unstored = append(f.Unstored, r.URN)
		}
		if !judge.Rules.Catalog.HoldsData(r.URN) {
			continue
		}
		found := judge.Assess(loss.Question{Resource: r})
		h := dataHolder{URN: r.URN, ProtectedBy: found.ProtectedBy}
		if found.Allowed() {
			h = dataHolder{URN: r.URN, AllowedBy: found.AllowedBy}
		} else if found.ProtectedBy == loss.ByProgram {
			h.ProtectedBy = "protect: true"
		}
		h.BackedUpBy = slice.Map(found.BackupRules, func(r *rules.Rule) string { return r.Source })
		f.Data = append(f.Data, h)
	}
}

func (f *statusJSON) checkProgramShim(p *project.Project) {
	f.updateWouldStore = p.ListsProgramShim()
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

func (f statusJSON) dataItems() []report.Item {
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

func (f statusJSON) unstoredItems() []report.Item {
	return shortened(slice.Map(f.Unstored, func(urn resource.URN) report.Item {
		return report.Item{Level: report.Warning, Title: report.Say("%s (%s)", urn.Name(), string(urn.Type()))}
	}))
}

type recordSummary struct {
	URN resource.URN `json:"urn"`
	// Kept properties differ from their inputs, and are known to be the cloud's answer to them.
	Kept []string `json:"kept,omitempty"`
	// Unproven ones differ for a cause that nobody knows.
	Unproven []string `json:"unproven,omitempty"`
}

func records(resources []*stack.Resource) []recordSummary {
	found := []recordSummary{}
	for _, r := range resources {
		// Decoding all the outputs would take most of the command's time.
		var outputs struct {
			Delta struct {
				Record map[string]any `json:"holdfast"`
			} `json:"__pulumi_raw_state_delta"`
		}
		if json.Unmarshal(r.Outputs.RawJSON, &outputs) != nil || outputs.Delta.Record == nil {
			continue
		}
		stored := record.Open(nil, resource.NewPropertyMapFromMap(map[string]any{
			string(values.DeltaKey): map[string]any{"holdfast": outputs.Delta.Record},
		})).Record
		if item := (recordSummary{r.URN, stored.PathsWith(record.Settled), stored.PathsWith(record.Absent)}); len(item.Kept)+len(item.Unproven) > 0 {
			found = append(found, item)
		}
	}
	return found
}
