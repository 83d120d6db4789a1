package pulumi

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// A RunPolicy is all that one preview or update is to obey.
type RunPolicy struct {
	Settings rules.Settings
	Rules    rules.Rules
	Request  protocol.Request
	Judge    loss.Judge
}

// ErrRulesChanged keeps an approval from lifting a rule that its report never showed.
var ErrRulesChanged = errors.New("the rules have changed since the report was made; run the command again")

// LoadRunPolicy is for a process that the engine has started in dir. provider is its package, or "".
func LoadRunPolicy(provider string, catalog *rules.Catalog, dir string) (RunPolicy, error) {
	s, settingsErr := rules.ReadSettings(provider, os.Getenv)
	own, rulesErr := rulesOfRun(dir)
	request, requestErr := RequestOfRun()
	flagged, allowErr := rules.ParseAllowed(strings.Join(request.Allow, ","))
	if err := errors.Join(settingsErr, rulesErr, requestErr, allowErr); err != nil {
		return RunPolicy{}, err
	}
	if request.RulesChecksum != "" && request.RulesChecksum != own.Checksum() {
		return RunPolicy{}, ErrRulesChanged
	}
	s.Allow.Selectors, s.OnlyReports = append(s.Allow.Selectors, flagged...), request.Phase == protocol.Preview
	for _, scope := range []*rules.Scope{&s.Hatch, &s.Deny, &s.Adopt} {
		scope.Selectors = catalog.WithDeclaredData(scope.Selectors)
	}
	if request.Phase == "" {
		own = own.BackupsAsProtect()
	}
	judge := loss.NewJudge(own, catalog, s.Allow.Selectors)
	judge.Approved = request.Approved
	return RunPolicy{s, own, request, judge}, nil
}

func rulesOfRun(dir string) (rules.Rules, error) {
	if e := FindEngine(); e != nil && e.Dir != "" {
		// The program's folder stays in second place for the Automation API, which makes up a project for an
		// inline program.
		return project.Rules(e.Dir, dir)
	}
	return project.Rules(dir)
}

func RequestOfRun() (protocol.Request, error) {
	path, e := os.Getenv(protocol.Variable), FindEngine()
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

func ExemptionsOfRun(dir string) (project.Exemptions, error) {
	own, _ := rulesOfRun(dir) // [LoadRunPolicy] reports a fault in them.
	request, requestErr := RequestOfRun()
	exempt, err := project.ReadExemptions(own.Exempt, request.Exempt)
	return exempt, errors.Join(err, requestErr)
}
