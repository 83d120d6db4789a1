package bridge

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/enginetest"
)

// sending notes in sent each of the fields that an Update finds changed.
func sending(sent *[]string, fields ...string) func(*schema.Resource) {
	return func(r *schema.Resource) {
		update := r.UpdateContext
		r.UpdateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			for _, name := range fields {
				if d.HasChange(name) {
					*sent = append(*sent, name)
				}
			}
			return update(ctx, d, meta)
		}
	}
}

func TestKeepLeavesAPlainValueThatMovedInTheCloud(t *testing.T) {
	var sent []string
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew(), "size": optional()}, sending(&sent, "note", "size"))
	th.must(nil, props{"owner": "a", "size": "small"}, enginetest.Create)
	th.reports = props{"owner": "b", "size": "large"}

	program := props{"owner": "b", "size": "large", "note": "x"}
	th.must(rules("property: size, then: keep"), program, enginetest.Update, "keep size", "stale owner")
	assert.Equal(t, []string{"note"}, sent)
	th.must(rules("property: size, then: keep"), program, enginetest.Same, "keep size")
}

func TestKeepSendsNoDefaultForAValueThatAnImportLeftOut(t *testing.T) {
	for _, replaces := range []bool{false, true} {
		var sent []string
		th := newThing(t, map[string]*schema.Schema{
			"tier": {Type: schema.TypeString, Optional: true, Default: "basic", ForceNew: replaces},
		}, sending(&sent, "note", "tier"))
		th.must(nil, props{"tier": "gold"}, enginetest.Create)
		require.NoError(t, th.Import(t.Context(), th.guarded(nil)))

		th.must(rules("property: tier, then: keep"), props{"tier": "gold", "note": "x"}, enginetest.Update, "keep tier")
		assert.Equal(t, []string{"note"}, sent)
		assert.Nil(t, th.output("tier"), "the cloud has not said what it is")
	}
}

func TestKeepLeavesAKeyThatOnlyTheCloudHas(t *testing.T) {
	var sent []string
	th := newThing(t, map[string]*schema.Schema{"specs": collection(schema.TypeMap, false)}, sending(&sent, "specs"))
	th.reports["specs"] = props{"a": "respelled", "b": "filled"}
	th.must(nil, props{"specs": props{"a": "1"}}, enginetest.Create)
	th.must(rules("property: 'specs[*]', then: keep"), props{"specs": props{"a": "1"}, "note": "x"}, enginetest.Update, "keep specs.a", "keep specs.b")
	assert.Empty(t, sent)
}
