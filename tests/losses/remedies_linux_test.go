package losses

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// twoStacks is a project after `holdfast init`, with the first ID of db in each stack.
type twoStacks struct {
	stack
	ids []string
}

func deployedTwice(t *testing.T, resources string) *twoStacks {
	t.Parallel()
	s := &twoStacks{stack: deployed(t, "{"+resources+"}")}
	s.Stack = s.Through()
	s.holdfast("init", "--yes").Succeeds()
	s.Rules(`rules: [{resource: "native:index:Store", then: protect}]`)
	s.Pulumi("stack", "init", "prod", "--no-select").Succeeds()
	s.each(func(on stack) {
		on.Up().Succeeds()
		s.ids = append(s.ids, on.exportedID("db"))
	})
	return s
}

func (s *twoStacks) each(do func(on stack)) {
	for _, name := range []string{harness.StackName, "prod"} {
		do(stack{s.With("PULUMI_STACK=" + name), s.t, s.cloud})
	}
}

func (s stack) exportedID(name string) string {
	var export struct {
		Deployment struct{ Resources []struct{ URN, ID string } }
	}
	require.NoError(s.t, json.Unmarshal([]byte(s.Pulumi("stack", "export").Succeeds().Stdout), &export))
	for _, r := range export.Deployment.Resources {
		if strings.HasSuffix(r.URN, "::"+name) {
			return r.ID
		}
	}
	return ""
}

// remedy returns what the report of a blocked command says to type.
func (s stack) remedy(effect string, command ...string) string {
	s.t.Helper()
	var found struct {
		Changes []struct {
			Remedies []struct{ Effect, Setting string }
		}
	}
	r := s.holdfast(append(command, "--format", "json")...)
	require.Equal(s.t, 2, r.Code, r.Text())
	require.NoError(s.t, json.Unmarshal([]byte(r.Stdout), &found))
	for _, c := range found.Changes {
		for _, remedy := range c.Remedies {
			if strings.HasPrefix(remedy.Effect, effect) {
				return remedy.Setting
			}
		}
	}
	require.Failf(s.t, "no such remedy", "%q is not in %s", effect, r.Stdout)
	return ""
}

// remedy returns what any output says to type.
func remedy(t *testing.T, r harness.Result, effect string) string {
	_, rest, found := strings.Cut(r.Text(), effect+": ")
	require.True(t, found, r.Text())
	setting, _, _ := strings.Cut(rest, "\n")
	return setting
}

func (s stack) sh(line string) harness.Result {
	s.t.Helper()
	return s.Run(s.Exec("sh", "-c", "export PULUMI_SKIP_CONFIRMATIONS=true; "+line))
}

// passWith runs a line on both stacks, and expects the first objects to be alive or gone.
func (s *twoStacks) passWith(line string, alive bool) {
	s.t.Helper()
	s.each(func(on stack) { on.sh(line).Succeeds() })
	for _, id := range s.ids {
		assert.Equal(s.t, alive, s.has(id))
	}
}

func TestAnAliasFromTheReportHoldsInEveryStack(t *testing.T) {
	t.Parallel()
	const (
		servers = `server: {type: "native:index:Store"}, rack: {type: "native:index:Store", options: {parent: "${server}"}}, `
		store   = `: {type: "native:index:Store", properties: {zone: north, label: orders}, options: {`
	)
	for name, edit := range map[string]struct{ before, after string }{
		"a new name":            {"db" + store, "orders" + store},
		"into a parent":         {"db" + store, "db" + store + `parent: "${server}", `},
		"out of a parent":       {"db" + store + `parent: "${server}"`, "orders" + store},
		"to another parent":     {"db" + store + `parent: "${server}"`, "orders" + store + `parent: "${rack}", `},
		"under the same parent": {"db" + store + `parent: "${server}"`, "orders" + store + `parent: "${server}", `},
	} {
		t.Run(name, func(t *testing.T) {
			s := deployedTwice(t, servers+edit.before+"}}")
			s.keep(servers + edit.after + "}}")
			s.keep(servers + edit.after + s.remedy("if it was renamed, give the new one", "preview") + "}}")
			s.passWith("holdfast up --yes", true)
		})
	}
}

func TestTheReportsRemediesHoldInEveryStack(t *testing.T) {
	t.Parallel()
	const db = `db: {type: "native:index:Store", properties: {zone: north, tier: small}, options: {}}`
	for name, follow := range map[string]func(*twoStacks){
		"update in place": func(s *twoStacks) {
			s.Edit("small", "large")
			s.passWith(s.remedy("to try an update in place, which may fail", "preview")+" holdfast up --yes", true)
		},
		"go ahead": func(s *twoStacks) {
			s.Edit("north", "south")
			s.passWith("holdfast up --yes "+s.remedy("to go ahead", "preview"), false)
		},
		"rename the rule": func(s *twoStacks) {
			s.Rules(`rules: [{resource: "**::db", then: protect}]`)
			s.keep(strings.NewReplacer("db", "orders", "{}", "{aliases: [{name: db}]}").Replace(db))
			stopped := s.holdfast("preview").Fails()
			setting := remedy(t, stopped, "to keep it in force, give it the new name")
			s.Rules("rules: [{" + setting + ", then: protect}]")
			s.passWith("holdfast up --yes", true)
			s.hasOption("orders")
		},
		"retain first": func(s *twoStacks) {
			s.keep("")
			s.remedy("to keep it in the cloud, apply the retainOnDelete option first", "preview")
			s.keep(strings.Replace(db, "{}", "{retainOnDelete: true}", 1))
			s.passWith("holdfast up --yes", true)
			s.keep("")
			s.holdfast("preview").Says("retainOnDelete leaves it in the cloud").NeverSays("apply the retainOnDelete")
			s.passWith("holdfast up --yes "+s.remedy("to go ahead", "preview"), true)
		},
		"exclude": func(s *twoStacks) {
			s.remedy("to keep it, name it in --exclude", "destroy", "--preview-only")
			s.passWith("holdfast destroy --yes --exclude '**::db'", true)
		},
		"untaint": func(s *twoStacks) {
			s.each(func(on stack) {
				urn := strings.Replace(storeURN, harness.StackName, on.EnvVars()["PULUMI_STACK"], 1) + "db"
				on.Pulumi("state", "taint", "--yes", urn).Succeeds()
				on.remedy("to prevent it, clear the mark with pulumi state untaint", "preview")
				on.Pulumi("state", "untaint", "--yes", urn).Succeeds()
			})
			s.passWith("holdfast up --yes", true)
		},
		"unprotect first": func(s *twoStacks) {
			s.keep(strings.Replace(db, "{}", "{protect: true}", 1))
			s.passWith("holdfast up --yes", true)
			s.each(func(on stack) { on.sh(on.remedy("if it is to go, first run", "destroy", "--preview-only")).Succeeds() })
			s.passWith("holdfast destroy --yes "+s.remedy("to go ahead", "destroy", "--preview-only"), false)
		},
	} {
		t.Run(name, func(t *testing.T) { follow(deployedTwice(t, db)) })
	}
}
