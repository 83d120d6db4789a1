package provider_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A kitchen is a thing whose cloud is a folder with a file for each property, which a command can write.
type kitchen struct {
	*thing
	cloud string
}

func newKitchen(t *testing.T, changes ...func(*schema.Resource)) kitchen {
	cloud := t.TempDir()
	th := newThing(t, map[string]*schema.Schema{"size": forceNew(), "zone": forceNew()}, func(r *schema.Resource) {
		r.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			for _, name := range []string{"size", "zone"} {
				if v, err := os.ReadFile(filepath.Join(cloud, name)); err == nil {
					require.NoError(t, d.Set(name, string(v)))
				}
			}
			return nil
		}
		for _, change := range changes {
			change(r)
		}
	})
	th.must(nil, props{"size": "1", "zone": "north"}, Create)
	return kitchen{th, cloud}
}

const writes = `echo "$HOLDFAST_PROPERTY" >> ran; printf %s "$HOLDFAST_NEW" > "$HOLDFAST_PROPERTY"`

func (k kitchen) recipe(property, script string, more ...string) string {
	return strings.Join(append(more, fmt.Sprintf("property: %s, then: update, run: [sh, -c, %q]", property, "cd "+k.cloud+"; "+script)), ", ")
}

func (k kitchen) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(k.cloud, name))
	return string(data)
}

func (k kitchen) stored() string {
	return k.Outputs["size"].StringValue() + " " + k.Outputs["zone"].StringValue()
}

func TestRecipesRunInTheFilesOrderAndTheProviderDoesTheRest(t *testing.T) {
	k, program := newKitchen(t), props{"size": "2", "zone": "south", "note": "x"}
	vars := withRules(k.recipe("zone", writes+"; cat > told"), k.recipe("size", writes)).and(hatch)
	assert.Equal(t, Update, k.preview(vars, program).Op)
	assert.Equal(t, Update, k.preview(vars, props{"size": unknown(), "zone": "north"}).Op)
	assert.Empty(t, k.file("ran"))

	k.must(vars, program, Update, "update size", "update zone")
	assert.Equal(t, []any{"zone\nsize\n", "2 south", 1}, []any{k.file("ran"), k.stored(), k.updates})
	assert.JSONEq(t, `{"urn": "`+rigURN+`", "id": "1", "property": "zone", "old": "north", "new": "south",
		"olds": {"id": "1", "size": "1", "zone": "north", "note": null}, "news": {"size": "2", "zone": "south", "note": "x"}}`, k.file("told"))
	k.must(nil, program, Same)
}

func TestAFailedRecipeLeavesTheStateTrueForThoseThatRan(t *testing.T) {
	for script, says := range map[string]string{
		`echo "no $HOLDFAST_NEW for you"; exit 3`: "exit status 3",
		"true":       "does not report the new value",
		"sleep 1000": "did not end within 50ms",
	} {
		k, program := newKitchen(t), props{"size": "2", "zone": "south", "note": "x"}
		second := k.recipe("zone", script)
		if strings.HasPrefix(script, "sleep") {
			second += ", timeout: 50ms"
		}
		err := k.up(withRules(k.recipe("size", writes), second), program, Update, "update size", "update zone")
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "for you", "the engine stores this error in the state")
		assert.Equal(t, strings.HasPrefix(script, "echo"), strings.Contains(k.printed, "\n  | no [value] for you"))
		assert.Equal(t, []any{"2 north", 0}, []any{k.stored(), k.updates})

		k.must(withRules(k.recipe("size", writes), k.recipe("zone", writes)), program, Update, "update zone")
		assert.Equal(t, []any{"size\nzone\n", "2 south"}, []any{k.file("ran"), k.stored()})
	}
}

func TestAnUpdateThatFailsAfterARecipeIsNotStored(t *testing.T) {
	k := newKitchen(t, func(r *schema.Resource) {
		r.UpdateContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return diag.Errorf("no notes") }
	})
	err := k.up(withRules(k.recipe("size", writes)), props{"size": "2", "zone": "north", "note": "x"}, Update, "update size")
	assert.ErrorContains(t, err, "no notes")
	assert.Equal(t, "2 north", k.stored())
	assert.NotEqual(t, "x", k.Outputs["note"].V)
}

func TestWhatIsReadAfterARecipeStaysSecret(t *testing.T) {
	k := newKitchen(t, func(r *schema.Resource) {
		r.Schema["login"] = &schema.Schema{Type: schema.TypeList, Computed: true, Elem: &schema.Resource{
			Schema: map[string]*schema.Schema{"password": {Type: schema.TypeString, Computed: true, Sensitive: true}},
		}}
		read := r.ReadContext
		r.ReadContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			require.NoError(t, d.Set("login", []any{props{"password": "issued"}}))
			return read(ctx, d, meta)
		}
	})
	k.Secrets = true
	k.must(withRules(k.recipe("size", writes)), props{"size": "2", "zone": "north"}, Update, "update size")
	assert.True(t, k.Outputs["logins"].ContainsSecrets(), k.Outputs)
}

func TestARecipeRunsOnlyWhereItIsNeeded(t *testing.T) {
	k := newKitchen(t)
	grows := withRules(k.recipe("size", writes, "when: int(new) > int(old)"))
	require.NoError(t, os.WriteFile(filepath.Join(k.cloud, "size"), []byte("2"), 0o600))
	k.must(grows.and(env{"HOLDFAST_LIVE": "false"}), props{"size": "2", "zone": "north"}, Update, "update size")
	assert.Empty(t, k.file("ran"), "the cloud had the value")

	k.must(grows, props{"size": "3", "zone": "north"}, Update, "update size")
	assert.Zero(t, k.updates, "nothing was left for the provider")
	k.must(grows, props{"size": "1", "zone": "north"}, Replace, "replace size")
	assert.Equal(t, "size\n", k.file("ran"))
}

func TestATimeoutAlsoWaitsForTheCloud(t *testing.T) {
	k := newKitchen(t)
	k.must(withRules(k.recipe("size", "(sleep 0.1; "+writes+") >/dev/null 2>&1 &", "timeout: 1m")), props{"size": "2", "zone": "north"}, Update, "update size")
	assert.Equal(t, "2 north", k.stored())
}

func TestACommandThatDoesNotExistFailsThePreview(t *testing.T) {
	err := newKitchen(t).preview(withRules("property: size, then: update, run: [./no-such-script]"), props{"size": "2", "zone": "north"}).Err
	assert.Regexp(t, `\.yaml:2: the command "./no-such-script" cannot be run`, err)
}

func TestTheHatchSuggestsARecipeWhereItFails(t *testing.T) {
	const recipe = `#size", then: update, run: [`
	k := newKitchen(t)
	require.NoError(t, os.WriteFile(filepath.Join(k.cloud, "size"), []byte("1"), 0o600))
	assert.ErrorContains(t, k.up(hatch, props{"size": "2", "zone": "north"}, Update, "update size"), recipe)
	k.declare(`immutable: ["THING#size"]`)
	assert.ErrorContains(t, k.preview(hatch, props{"size": "2", "zone": "north"}).Err, recipe)
}
