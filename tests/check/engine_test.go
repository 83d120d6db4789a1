package check

import (
	"maps"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const (
	networkURN = "urn:pulumi:test::app::openstack:networking/network:Network::"

	staying = `
net: {type: "openstack:networking:Network", properties: {valueSpecs: {description: planted-value-1}}}
subnet: {type: "openstack:networking:Subnet", properties: {networkId: "${net.id}", cidr: 10.1.0.0/24}}
lone:
  type: openstack:networking:Network
  properties: {valueSpecs: {description: planted-value-1}}
  options: {deleteBeforeReplace: true}
loneSubnet: {type: "openstack:networking:Subnet", properties: {networkId: "${lone.id}", cidr: 10.2.0.0/24}}
asked: {type: "openstack:networking:Network"}
strict:
  type: openstack:networking:Network
  properties: {description: planted-value-1}
  options: {replaceOnChanges: [description]}
follower: {type: "openstack:networking:Network", options: {replaceWith: ["${net}"]}}
triggered: {type: "openstack:networking:Network", options: {replacementTrigger: planted-value-1}}
updated: {type: "openstack:networking:Network", properties: {description: planted-value-1}}
cloud: {type: "pulumi:providers:openstack", options: {deleteBeforeReplace: true}}
hosted: {type: "openstack:networking:Network", options: {provider: "${cloud}"}}
before: {type: "openstack:networking:Router"}
unaliased: {type: "openstack:networking:Network", properties: {valueSpecs: {description: planted-value-1}}}
`
	leaving = `
orphan: {type: "openstack:networking:Subnet", properties: {networkId: "${lone.id}", cidr: 10.3.0.0/24}}
removed: {type: "openstack:networking:Network"}
retained: {type: "openstack:networking:Subnet", properties: {networkId: "${asked.id}", cidr: 10.4.0.0/24}, options: {retainOnDelete: true}}
looked: {type: "openstack:networking:Network", get: {id: "${updated.id}"}}
`
)

// One stack shows every way in which the engine ends a resource, since each CLI call is slow.
func TestEveryWayToEndAResource(t *testing.T) {
	s := harness.OnCloud(t)
	s.UseStock()
	s.Program(staying + leaving)
	s.Up().Succeeds()

	t.Run("no change", func(t *testing.T) {
		assert.Empty(t, check(t, s, preview(s).Succeeds().Stdout, 0).Changes)
	})

	s.Program(staying)
	s.Edit("planted-value-1", "planted-value-2", "before:", "after:",
		`unaliased: {`, `aliased: {options: {aliases: ["`+networkURN+`unaliased"]}, `)
	replace := []string{
		"--replace", networkURN + "asked", "--replace", "urn:pulumi:test::app::pulumi:providers:openstack::cloud",
	}
	common := map[string]string{
		"net":        "replace property valueSpecs.description",
		"subnet":     "replace property networkId after net",
		"lone":       "replace first property valueSpecs.description",
		"loneSubnet": "replace first property networkId after lone",
		"orphan":     "delete leftover takenAlong after lone",
		"asked":      "replace requested",
		"strict":     "replace replaceOnChanges description",
		"follower":   "replace replaceWith after net",
		"triggered":  "replace replacementTrigger",
		"cloud":      "replace first requested spared provider",
		"hosted":     "replace first provider after cloud",
		"before":     "delete removed now after",
		"aliased":    "replace property valueSpecs.description",
		"removed":    "delete removed",
		"retained":   "delete takenAlong after asked",
	}
	for _, form := range []struct {
		name      string
		stack     *harness.Stack
		args      []string
		different map[string]string // "" if the form does not show the resource
	}{
		{"every step", s, []string{allSteps}, nil},
		{"sames and a refresh", s, []string{allSteps, "--show-sames", "--refresh"}, map[string]string{"orphan": "delete first removed"}},
		{"plain", s, nil, map[string]string{"orphan": "", "loneSubnet": "replace first dependency networkId after lone"}},
		{"stream", s.With(streaming), []string{"--color", "always"}, map[string]string{
			"strict": "replace property description", "follower": "replace replaceWith", "triggered": "replace unnamed",
		}},
	} {
		t.Run(form.name, func(t *testing.T) {
			want := maps.Clone(common)
			maps.Copy(want, form.different)
			maps.DeleteFunc(want, func(_, words string) bool { return words == "" })
			previewed := preview(form.stack.For(t), append(form.args, replace...)...).Succeeds().Stdout
			require.Contains(t, previewed, planted)
			assert.Equal(t, want, check(t, s, previewed, 2).digest())

			// The plain form hides a deletion, so no approval lets it pass.
			check(t, s, previewed, map[string]int{"plain": 2}[form.name], "--allow", "openstack:**")
			check(t, s, previewed, 2, "--allow", "openstack:**#valueSpecs")
			check(t, s, previewed[:len(previewed)/2], 1)
			for _, format := range []string{"text", "markdown", "github"} {
				holdfast(t, s, previewed, "check", "--format", format).Says("valueSpecs.description")
			}
		})
	}

	t.Run("destroy", func(t *testing.T) {
		previewed := s.Pulumi("destroy", "--preview-only", "--json").Succeeds().Stdout
		found := check(t, s, previewed, 2).digest()
		assert.Equal(t, "delete removed", found["net"])
		assert.Equal(t, "delete removed spared component", found["app-test"])
	})
}

func TestImportsAndLeftovers(t *testing.T) {
	s := harness.OnCloud(t)
	s.UseStock()
	s.Program(`{one: {type: "openstack:networking:Network"}, two: {type: "openstack:networking:Network"}}`)
	s.Up().Succeeds()
	other := s.ID("two")

	for name, swap := range map[string]string{"import": `options: {import: ` + other + `}`, "read": `get: {id: ` + other + `}`} {
		t.Run("another object by "+name, func(t *testing.T) {
			s.Program(`{one: {type: "openstack:networking:Network", ` + swap + `}, two: {type: "openstack:networking:Network"}}`)
			found := check(t, s, preview(s, allSteps).Succeeds().Stdout, 2).digest()
			assert.Equal(t, map[string]string{"one": "replace otherId"}, found)
		})
	}

	t.Run("a delete that an earlier run left undone", func(t *testing.T) {
		s.Program(`one: {type: "openstack:networking:Network"}`)
		s.EditState(func(state *apitype.DeploymentV3) {
			for i, res := range state.Resources {
				if res.URN.Name() == "two" {
					state.Resources[i].URN, state.Resources[i].Delete = networkURN+"one", true
				}
			}
		})

		want := map[string]string{"one": "delete leftover"}
		assert.Equal(t, want, check(t, s, preview(s, allSteps).Succeeds().Stdout, 2).digest())
		assert.Equal(t, want, check(t, s, preview(s.With(streaming)).Succeeds().Stdout, 2).digest())
		// This is why the docs ask for the flag.
		assert.NotContains(t, preview(s).Succeeds().Stdout, "delete")
	})
}

func TestAFailedPreviewNeverPasses(t *testing.T) {
	s := harness.OnCloud(t)
	s.UseStock()
	for name, program := range map[string]string{
		"the provider refuses an input": `net: {type: "openstack:networking:Subnet", properties: {networkId: a, cidr: planted-value, prefixLength: 24}}`,
		"the program is wrong":          `net: {type: "openstack:networking:Network", properties: {name: "${planted-value}"}}`,
		"the program has a wrong type":  `net: {type: "openstack:networking:Network", properties: {tags: {planted-value: 1}}}`,
		"the project does not load":     `[planted-value`,
	} {
		t.Run(name, func(t *testing.T) {
			s.Program(program)
			for _, form := range []*harness.Stack{s, s.With(streaming)} {
				failed := preview(form.For(t)).Fails()
				check(t, s, failed.Stdout, 1, "--allow", "**:**")
				check(t, s, failed.Text(), 1)
			}
		})
	}

	t.Run("the program logs an error, and the CLI may still exit with 0", func(t *testing.T) {
		s.Program(`
a: {type: "openstack:networking:Network"}
b: {type: "openstack:networking:Network", properties: {name: {fn::readFile: "${a.urn}"}}}`)
		check(t, s, preview(s).Says("Error reading file").Stdout, 1)
	})
}

func TestOtherOutputOfTheCLIIsRefused(t *testing.T) {
	s := harness.New(t)
	check(t, s, preview(s).Succeeds().Text(), 0)
	check(t, s, s.Pulumi("preview").Succeeds().Stdout, 1)
	check(t, s, s.Pulumi("preview", "--output", "json").Succeeds().Stdout, 1)
	check(t, s, s.Up("--json").Succeeds().Stdout, 1)
	check(t, s, s.Pulumi("stack", "export").Succeeds().Stdout, 1)
	check(t, s, preview(s, "--save-plan", "plan.json").Succeeds().Text(), 0)
}
