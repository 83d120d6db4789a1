package protectoption

import (
	"os"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	server = `server: {type: "native:index:Store", properties: {tier: small}, options: {version: 1.0.0, deleteBeforeReplace: true}}` + "\n"
	db     = `db: {type: "native:index:Store", properties: {zone: north, label: a}, ` +
		`options: {version: 1.0.0, deleteBeforeReplace: true, replaceOnChanges: [label], deletedWith: "${server}"}}` + "\n"
	reader = `reader: {type: "native:index:Store", properties: {location: "${db.id}"}, options: {version: 1.0.0}}`
	dbURN  = "urn:pulumi:test::app::native:index:Store::db"
)

// A route makes its change, and returns the command that would lose the database.
type route func(p *project) []string

func editing(pairs ...string) route {
	return func(p *project) []string {
		p.Edit(pairs...)
		return []string{"up"}
	}
}

func without(names ...string) route {
	return func(p *project) []string {
		text := p.ReadFile("Pulumi.yaml")
		for _, name := range names {
			text = strings.Replace(text, "  "+name+": ", "  # ", 1)
		}
		p.WriteFile("Pulumi.yaml", text)
		return []string{"up"}
	}
}

var routes = map[string]route{
	"removal":                     without("db", "reader"),
	"rename":                      editing("  db:", "  orders:", "${db.", "${orders."),
	"replacement by the provider": editing("north", "south"),
	"replacement by the engine":   editing("label: a", "label: b"),
	"deletedWith, replaced":       editing("small", "large"),
	"deletedWith, removed":        without("server", "db", "reader"),
	"--replace":                   func(*project) []string { return []string{"up", "--replace", dbURN} },
	"destroy":                     func(*project) []string { return []string{"destroy"} },
	"taint": func(p *project) []string {
		p.Pulumi("state", "taint", "--yes", dbURN).Succeeds()
		return []string{"up"}
	},
	"destroy elsewhere": func(p *project) []string {
		p.Dir = p.t.TempDir()
		return []string{"destroy", "--stack", "organization/app/test"}
	},
}

// survivors takes a route on a copy of the project, and returns the resources that the state and the cloud still have.
func (p project) survivors(t *testing.T, take route, flags ...string) []string {
	c := newProject(t)
	for from, to := range map[string]string{p.Dir: c.Dir, string(p.cloud): string(c.cloud)} {
		require.NoError(t, os.RemoveAll(to))
		require.NoError(t, os.CopyFS(to, os.DirFS(from)))
	}
	c.EditState(func(d *apitype.DeploymentV3) { d.Resources = p.Export().Resources })
	before := c.Resources()
	c.Pulumi(append(take(&c), flags...)...)
	var left []string
	for name, r := range c.Resources() {
		if object, _ := c.cloud.Load(string(r.ID)); object != nil && r.ID == before[name].ID {
			left = append(left, name)
		}
	}
	return left
}

func TestTheRuleSavesAllThatTheOptionDoes(t *testing.T) {
	t.Parallel()
	option, rule := newProject(t), newProject(t)
	option.Program(server + strings.Replace(db, "options: {", "options: {protect: true, ", 1) + reader)
	option.Up().Succeeds()
	rule.Program(server + db + reader)
	rule.Rules(protectDB)
	rule.init()
	rule.Up().Succeeds()

	for name, take := range routes {
		for _, flags := range [][]string{{"--yes"}, {"--yes", "--skip-preview"}} {
			t.Run(name+" "+strings.Join(flags, " "), func(t *testing.T) {
				t.Parallel()
				saved := option.survivors(t, take, flags...)
				assert.Contains(t, saved, "db", "the option does not stop this route")
				assert.Subset(t, rule.survivors(t, take, flags...), saved)
			})
		}
	}
}
