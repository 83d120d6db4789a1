// Package config finds what a run is to obey: the variables, holdfast.yaml, and the request of the command.
package config

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/settings"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// A Run is all that one preview or update is to obey.
type Run struct {
	Settings settings.Settings
	Rules    rules.Rules
	// Request is empty under a plain `pulumi`.
	Request protocol.Request
	// Judge goes by all of these, and by the declarations.
	Judge loss.Judge
}

// ErrRulesChanged keeps an approval from lifting a rule that its report never showed.
var ErrRulesChanged = errors.New("the rules have changed since the report was made; run the command again")

// Load is for a process that the engine has started in dir. provider is its package, or "".
func Load(provider string, catalog *rules.Catalog, getenv func(string) string, dir string) (Run, error) {
	dirs := []string{dir}
	if e := pulumi.FindEngine(); e != nil && e.Dir != "" {
		// The program's folder stays in second place for the Automation API, which makes up a project for an
		// inline program.
		dirs = []string{e.Dir, dir}
	}
	s, settingsErr := settings.Read(provider, getenv)
	own, rulesErr := Rules(getenv(settings.RulesVariable), dirs...)
	request, requestErr := Request(getenv)
	flagged, allowErr := settings.Allowed(strings.Join(request.Allow, ","))
	if err := errors.Join(settingsErr, rulesErr, requestErr, allowErr); err != nil {
		return Run{}, err
	}
	if request.Rules != "" && request.Rules != own.Sum() {
		return Run{}, ErrRulesChanged
	}
	s.Allow.Selectors, s.Reporting = append(s.Allow.Selectors, flagged...), request.Phase == protocol.Preview
	for _, scope := range []*settings.Scope{&s.Hatch, &s.Deny, &s.Adopt} {
		scope.Selectors = catalog.WithClasses(scope.Selectors)
	}
	judge := loss.NewJudge(own, catalog, s.Allow.Selectors)
	judge.Approved = request.Approved
	return Run{s, own, request, judge}, nil
}

// Request returns what the command asks of the run that this process belongs to.
func Request(getenv func(string) string) (protocol.Request, error) {
	path, e := getenv(protocol.Variable), pulumi.FindEngine()
	switch {
	case path == "" && getenv("HOLDFAST_PHASE") != "": // That is how version 1 of the protocol asks.
		return protocol.Request{}, protocol.Mismatch("this plugin", false)
	case e == nil: // Nothing but the variable can reach a plugin that is attached to.
		return RequestFor([]string{protocol.Flag(path)}, getenv)
	case path != "" && len(e.Words) == 0:
		return protocol.Request{}, errors.New("cannot see Pulumi's arguments, and so cannot tell whether the holdfast command has started it")
	}
	return RequestFor(e.Words, getenv)
}

// RequestFor returns what the command asks of the Pulumi that has these arguments. It asks nothing of one that a recipe
// or a program starts.
func RequestFor(args []string, getenv func(string) string) (protocol.Request, error) {
	if path := getenv(protocol.Variable); path != "" && slices.Contains(args, protocol.Flag(path)) {
		return protocol.Receive(path)
	}
	return protocol.Request{}, nil
}

// Exemptions returns the providers that may run unguarded in the run that this process belongs to.
func Exemptions() (project.Exemptions, error) {
	exempt, err := project.ReadExemptions(nil)
	request, requestErr := Request(os.Getenv)
	if err := errors.Join(err, requestErr); err != nil {
		return nil, err
	}
	return exempt, exempt.Add("--exempt", strings.Join(request.Exempt, ","))
}
