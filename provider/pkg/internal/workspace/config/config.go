// Package config finds what a run is to obey: the variables, holdfast.yaml, and the request of the command.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// A Run is all that one preview or update is to obey.
type Run struct {
	Settings rules.Settings
	Rules    rules.Rules
	// Request is empty under a plain `pulumi`.
	Request protocol.Request
	// Judge goes by all of these, and by the declarations.
	Judge loss.Judge
}

// ErrRulesChanged keeps an approval from lifting a rule that its report never showed.
var ErrRulesChanged = errors.New("the rules have changed since the report was made; run the command again")

// Load is for a process that the engine has started in dir. provider is its package, or "".
func Load(provider string, catalog *rules.Catalog, dir string) (Run, error) {
	s, settingsErr := rules.ReadSettings(provider, os.Getenv)
	own, rulesErr := rulesOfRun(dir)
	request, requestErr := Request()
	flagged, allowErr := rules.ParseAllowed(strings.Join(request.Allow, ","))
	if err := errors.Join(settingsErr, rulesErr, requestErr, allowErr); err != nil {
		return Run{}, err
	}
	if request.Rules != "" && request.Rules != own.Sum() {
		return Run{}, ErrRulesChanged
	}
	s.Allow.Selectors, s.Reporting = append(s.Allow.Selectors, flagged...), request.Phase == protocol.Preview
	for _, scope := range []*rules.Scope{&s.Hatch, &s.Deny, &s.Adopt} {
		scope.Selectors = catalog.WithClasses(scope.Selectors)
	}
	if request.Phase == "" {
		own = own.WithoutBackups()
	}
	judge := loss.NewJudge(own, catalog, s.Allow.Selectors)
	judge.Approved = request.Approved
	return Run{s, own, request, judge}, nil
}

func rulesOfRun(dir string) (rules.Rules, error) {
	if e := pulumi.FindEngine(); e != nil && e.Dir != "" {
		// The program's folder stays in second place for the Automation API, which makes up a project for an
		// inline program.
		return Rules(os.Getenv(rules.RulesVariable), e.Dir, dir)
	}
	return Rules(os.Getenv(rules.RulesVariable), dir)
}

// Request returns what the command asks of the run that this process belongs to.
func Request() (protocol.Request, error) {
	path, e := os.Getenv(protocol.Variable), pulumi.FindEngine()
	switch {
	case path == "" && os.Getenv("HOLDFAST_PHASE") != "": // That is how version 1 of the protocol asks.
		return protocol.Request{}, protocol.Mismatch("this plugin", false)
	case e == nil: // Nothing but the variable can reach a plugin that is attached to.
		return RequestFor([]string{protocol.Flag(path)})
	case path != "" && len(e.Words) == 0:
		return protocol.Request{}, errors.New("cannot see Pulumi's arguments, and so cannot tell whether the holdfast command has started it")
	}
	return RequestFor(e.Words)
}

// RequestFor returns what the command asks of the Pulumi that has these arguments. It asks nothing of one that a recipe
// or a program starts.
func RequestFor(args []string) (protocol.Request, error) {
	if path := os.Getenv(protocol.Variable); path != "" && slices.Contains(args, protocol.Flag(path)) {
		return protocol.Receive(path)
	}
	return protocol.Request{}, nil
}

// Exemptions returns the providers that may run unguarded in the run that this process belongs to.
func Exemptions(dir string) (project.Exemptions, error) {
	own, _ := rulesOfRun(dir) // [Load] reports a fault in them.
	request, requestErr := Request()
	exempt, err := project.ReadExemptions(own.Exempt, request.Exempt)
	return exempt, errors.Join(err, requestErr)
}

const RulesFile = "holdfast.yaml"

// ErrRulesLost is for a project that `holdfast init` has set up, and whose rules a merge or a full disk has taken.
var ErrRulesLost = errors.New("nothing would be protected; restore it, or run `holdfast init`. To have no rules, write `rules: []` in it")

// rulesLookalike matches what people mean as the rules file, but not editors' backups of it.
var rulesLookalike = regexp.MustCompile(`(?i)^\.?holdfast(\.ya?ml)+(\.txt)?$`)

// Rules reads the file that explicit names, or else the project's holdfast.yaml if it has one. The project is
// the one around the first of dirs that has that file; outside any project, a folder stands for one. The last
// of dirs is the program's.
func Rules(explicit string, dirs ...string) (rules.Rules, error) {
	program, err := filepath.Abs(dirs[len(dirs)-1])
	if err != nil {
		return rules.Rules{}, fmt.Errorf("looking for %s: %w", RulesFile, err)
	}
	explicit = strings.TrimSpace(explicit)
	var root string
	for _, dir := range dirs {
		if root, err = projectAround(dir); err != nil {
			return rules.Rules{}, fmt.Errorf("looking for %s: %w", RulesFile, err)
		}
		entries, _ := os.ReadDir(root) // The last one's error is reported below.
		_, missing := os.Stat(filepath.Join(root, explicit))
		hasNamed := explicit != "" && missing == nil
		hasOwn := explicit == "" && slices.ContainsFunc(entries, isLookalike)
		if filepath.IsAbs(explicit) || hasNamed || hasOwn {
			break
		}
	}
	name, origin := explicit, "the file that HOLDFAST_RULES names"
	if name == "" {
		if found, err := findRulesFile(root, program); !found {
			if err == nil && wasSetUp(root) {
				err = fmt.Errorf("%s is missing from %s, so %w", RulesFile, prose.Printable(root), ErrRulesLost)
			}
			return rules.Rules{}, err
		}
		name, origin = RulesFile, RulesFile
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, name)
	}
	data, err := readRulesFile(path)
	if err != nil {
		return rules.Rules{}, prose.Errorf("cannot read %s: %v%s", origin, err, suggestFile(path))
	}
	parsed, err := rules.Parse(name, data)
	// A file that a crash has cut short may hold zeros, or half a byte-order mark.
	empty := parsed.Blank || len(bytes.Trim(data, " \t\r\n\x00\ufeff\xff\xfe")) == 0
	if empty && wasSetUp(root) {
		return rules.Rules{}, fmt.Errorf("%s is empty, so %w", prose.Printable(name), ErrRulesLost)
	}
	if err == nil {
		parsed, err = parsed.Extend(name, path, readRulesFile)
	}
	parsed.Dir = root
	return parsed, err
}

func wasSetUp(root string) bool {
	_, err := os.Stat(filepath.Join(root, project.ShimFolder))
	return err == nil
}

func projectAround(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	file, err := workspace.DetectProjectPathFrom(dir)
	if errors.Is(err, workspace.ErrProjectNotFound) {
		return dir, nil
	}
	return filepath.Dir(file), err
}

func isLookalike(entry os.DirEntry) bool { return rulesLookalike.MatchString(entry.Name()) }

// findRulesFile refuses a file with nearly the right name or place, whose rules would protect nothing.
// A project's `main` makes dir another folder than root.
func findRulesFile(root, dir string) (bool, error) {
	wanted, found := filepath.Join(root, RulesFile), false
	for _, folder := range []string{root, dir} {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return false, fmt.Errorf("looking for %s: %w", RulesFile, err)
		}
		for _, entry := range entries {
			if !isLookalike(entry) {
				continue
			}
			if path := filepath.Join(folder, entry.Name()); path != wanted {
				return false, prose.Errorf("%s is not read; move its rules to %s, or name it in HOLDFAST_RULES", path, wanted)
			}
			found = true
		}
		if dir == root {
			break
		}
	}
	return found, nil
}

// readRulesFile reads one byte past the limit, which is enough for the parser to refuse the file.
func readRulesFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, rules.MaxBytes+1))
}

func suggestFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // with no folder there is nothing to suggest
	var names []string
	for _, entry := range entries {
		if entry.Name() == filepath.Base(path) {
			return ""
		}
		names = append(names, entry.Name())
	}
	return prose.Hint(filepath.Base(path), names)
}
