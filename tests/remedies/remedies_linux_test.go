package remedies

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/store"
)

const (
	plainPreview = "pulumi preview"
	preview      = "holdfast preview"
	denying      = "PROVIDER_DENY_REPLACEMENTS=true "
	oneStore     = `db: {Store, properties: {zone: north, location: West US, label: first}, options: {}}`
	oneDatabase  = `db: {type: "fixture:Database", properties: {engine: one, password: first, tier: small}}`
)

func run(t *testing.T, program string, cases map[string]func(stack)) {
	t.Parallel()
	for name, follow := range cases {
		t.Run(name, func(t *testing.T) { follow(deployed(t, program)) })
	}
}

func TestForAnEdit(t *testing.T) {
	run(t, oneStore, map[string]func(stack){
		"undo": func(s stack) {
			s.Edit("north", "south")
			s.follow("if the edit was not meant, undo it", plainPreview)
			s.Edit("south", "north")
			s.survives(up)
		},
		"keep": func(s stack) {
			s.Edit("north", "south")
			s.addRule(s.follow("to postpone, add the rule", plainPreview))
			s.survives(up)
		},
		"same": func(s stack) {
			s.Edit("West US", "West Us")
			s.addRule(s.follow("if both values mean the same, add the rule", "HOLDFAST_LIVE=false "+preview))
			s.survives(up)
		},
		"deny, and allow": func(s stack) {
			s.Edit("north", "south")
			denied := s.follow("to stop the run instead", plainPreview) + " " + plainUp
			allowed := s.follow("to let it happen, run once with", denied)
			assert.NotNil(t, s.cloud.Object(s.id))
			s.goes(allowed + " " + denied)
		},
		"allow past the option": func(s stack) {
			s.protects(protect)
			s.Edit("north", "south")
			s.goes(s.follow("to let it happen, run", plainUp))
		},
		"recipe": func(s stack) {
			s.Edit("north", "south")
			s.addRule(s.follow("if a command of yours can make the change in the cloud, add the recipe", "PROVIDER_DISABLE_REPLACEMENTS=true "+plainUp))
			script := "#!/bin/sh\nsed -i s/north/south/ \"$" + store.DirVariable + "/$HOLDFAST_ID\"*\n"
			require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "your-script"), []byte(script), 0o755))
			s.survives(up)
		},
		"replace on purpose": func(s stack) {
			s.Edit("north", "south")
			s.goes(s.follow("to replace it on purpose", "PROVIDER_DISABLE_REPLACEMENTS='**::db#zone' "+plainUp))
		},
		"gone": func(s stack) {
			s.cloud.Delete(s.id)
			s.Edit("north", "south")
			s.sh(s.follow("to have it created again, first run", plainPreview) + " && " + up).Succeeds()
			assert.NotNil(t, s.cloud.Object(s.ID("db")))
		},
		"moved": func(s stack) {
			s.protects(protect)
			s.follow("if it was moved, or the provider looks in the wrong place, put that right", store.DirVariable+"=$PWD pulumi preview --refresh")
			s.survives(up + " --refresh")
		},
		"--replace": func(s stack) {
			s.follow("to prevent it, leave it out of --replace and --target-replace", preview+" --replace '**::db'")
			s.survives(up)
		},
		"replaceOnChanges": func(s stack) {
			s.Edit("first", "second", "options: {}", "options: {replaceOnChanges: [label]}")
			s.follow("to prevent it, take the property out of the replaceOnChanges option", denying+plainPreview)
			s.Edit("[label]", "[]")
			s.survives(up)
		},
		"lost protection": func(s stack) {
			s.protects(protect)
			s.Rules("rules: []")
			s.follow("to keep it protected, put the rule, the option or the resource back", preview)
			s.Rules(protect)
			s.survives(up)
		},
		"a rename in a language that is not known": func(s stack) {
			s.Edit("db:", "orders:")
			s.follow("if it was renamed, give the new one an alias to the old", "pulumi preview --json | (cd / && holdfast check)")
			s.Edit("options: {}", "options: {aliases: [{name: db}]}")
			s.survives(up)
		},
	})
}

func TestForAValueThatTheStateLacksOrTheCloudChanges(t *testing.T) {
	run(t, oneDatabase, map[string]func(stack){
		"import": func(s stack) {
			s.Forget("db", "password")
			s.survives(s.follow("only if the resource already has this value, as after an import, run once with", preview) + " " + up)
			s.survives(up)
		},
		"applied, and not reported": func(s stack) {
			s.Edit("first", "second")
			adopt := s.follow("only if you can see in the cloud that it was applied, run once with", "PROVIDER_DISABLE_REPLACEMENTS='**::db#password' "+plainUp)
			require.Equal(t, "second", s.cloud.Object(s.id)["password"])
			s.survives(adopt + " " + up)
			s.survives(up)
		},
		"drift": func(s stack) {
			s.cloud.Set(s.id, "region", "south")
			s.follow("if the cloud's value is right, put it in the program", "pulumi refresh && pulumi preview")
			s.Edit("engine: one", "region: south, engine: one")
			s.survives(up)
		},
		"unproven": func(s stack) {
			s.cloud.Set(s.id, "engine", "ONE")
			s.EditState(func(d *apitype.DeploymentV3) {
				outputs := d.Resources[len(d.Resources)-1].Outputs
				outputs["engine"] = "ONE"
				delete(outputs["__pulumi_raw_state_delta"].(map[string]any), "holdfast")
			})
			s.survives(s.follow("if the cloud's value is right, run once with", plainPreview) + " " + up)
			s.sh(up).Succeeds().NeverSays("db#engine")
		},
	})
}

func TestForWhatTheCloudDoesOfItsOwn(t *testing.T) {
	run(t, `db: {type: "fixture:Host", properties: {disks: [first], motto: dropped}}`, map[string]func(stack){
		"a dropped value": func(s stack) {
			s.survives(s.follow("if the value has the effect that you want, end this warning with one run under", plainPreview) + " " + up)
			s.sh(plainPreview).Succeeds().NeverSays("warning")
		},
		"an added element": func(s stack) {
			s.cloud.Set(s.id, "disk", []any{"first", "second"})
			s.follow("if they should not be there, remove them in the cloud", plainUp+" --refresh")
			s.cloud.Set(s.id, "disk", []any{"first"})
			s.survives(up + " --refresh")
			s.sh(plainPreview).NeverSays("disks")
		},
		"an added default": func(s stack) {
			s.Forget("db", "secure")
			s.survives(s.follow("if the resource already is as the default says, run once with", preview) + " " + up)
			s.survives(up)
		},
	})
}

func TestForARemoval(t *testing.T) {
	conditional := `rules: [{resource: "**::db", when: "true", then: protect}]`
	run(t, oneStore+"\nspare: {Store}", map[string]func(stack){
		"exclude": func(s stack) {
			s.Rules(conditional)
			s.survives("pulumi destroy " + s.follow("to keep it, leave it in the program, and out of a destroy with", "pulumi destroy --skip-preview"))
		},
		"under --ignore-protect": func(s stack) {
			s.protects(protect)
			s.Edit("db:", "other:")
			const line = plainUp + " --ignore-protect"
			s.sh(s.follow("to see all that would be lost, run", line)).Says("1 to destroy")
			s.goes(s.follow("to go ahead, run again with", line) + " " + line)
		},
		"an old half": func(s stack) {
			s.cloud.Set(s.id, "label", "stuck")
			s.Edit("first", "stuck")
			s.sh(plainUp).Succeeds()
			s.Edit("north", "south")
			s.sh(plainUp).Fails()
			s.pick(s.follow("to leave it in the cloud and manage it no longer, pick the entry that is pending deletion in", preview), "Pending")
			s.survives(up)
		},
		"an exempt provider": func(s stack) {
			s.Edit("spare:", `other: {type: "fixture:Database", properties: {engine: one}}`+"\n  spare:")
			s.sh("holdfast init --yes").Succeeds()
			s.protects(`rules: [{resource: "**::db", then: protect}, {resource: "**::other", then: protect}]`)
			s.Edit("engine: one", "engine: two")
			s.follow("to have it held, stop exempting its provider", up+" --allow '**::other' --exempt native")
			s.survives(up + " --allow '**::other'")
		},
	})
}

func TestForAChangeElsewhere(t *testing.T) {
	const program = `
source: {Store, properties: {storeName: source, zone: north}, options: {deleteBeforeReplace: true}}
db: {Store, properties: {tier: "${source.storeName}"}, options: {replaceWith: []}}`
	run(t, program, map[string]func(stack){
		"undo": func(s stack) {
			s.Edit("north", "south", "[]", `["${source}"]`)
			s.follow("to prevent it, undo the change that sets it off", preview+" --allow '**::source'")
			s.Edit("south", "north")
			s.survives(up)
		},
		"create first": func(s stack) {
			s.Edit("storeName: source", "storeName: other")
			const line = "PROVIDER_DISABLE_REPLACEMENTS='**::db#tier' " + plainUp
			s.follow("to let the other resource be created first, turn off its deleteBeforeReplace option", line)
			s.Edit("deleteBeforeReplace: true", "deleteBeforeReplace: false")
			s.survives(line)
		},
	})
}

func TestForAValueThatIsNotKnown(t *testing.T) {
	run(t, `db: {type: "fixture:Database", properties: {region: us-central1}}`, map[string]func(stack){
		"a property": func(s stack) {
			s.Edit("us-central1}}", `"${source.region}"}}`+"\n  source: {type: \"fixture:Host\"}")
			s.follow("to learn the value, first deploy what it comes from, with --target", plainPreview)
			s.survives(up + " --target '**::source' && " + up)
		},
	})
}

func TestForAProvider(t *testing.T) {
	const program = `
cloud: {type: "pulumi:providers:native", properties: {}}
db: {Store, options: {provider: "${cloud}"}}`
	run(t, program, map[string]func(stack){
		"a new address": func(s stack) {
			s.Edit("properties: {}", "properties: {endpoint: "+s.Getenv(store.DirVariable)+"}")
			s.addRule(s.follow("if the provider still reaches the same objects, add the rule", denying+plainPreview))
			s.survives(denying + up)
		},
	})
}

func TestForAnUpgrade(t *testing.T) {
	s := deployed(t, oneStore)
	const marked = `{"willReplaceOnChanges": true}`
	for name, zone := range map[string]string{"old.json": "{}", "new.json": marked} {
		s.WriteFile(name, `{"name": "native", "resources": {"native:index:Store": {"inputProperties": {"tier": `+marked+`, "zone": `+zone+`}}}}`)
	}
	const compare = "holdfast upgrade old.json new.json "
	s.survives(compare + s.follow("to accept it", compare))
	s.Edit("north", "south")
	s.sh(s.follow("to fail instead of replacing", compare) + " " + plainUp).Fails()
	assert.NotNil(t, s.cloud.Object(s.id))
}
