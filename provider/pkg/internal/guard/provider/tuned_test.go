package provider_test

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/tfsdk"
)

const (
	tunedToken = "tuned:index/thing:Thing"
	tunedURN   = "urn:pulumi:test::test::" + tunedToken + "::thing"
)

func tunedProvider(schemas map[string]*schema.Schema, fields map[string]*tfbridge.SchemaInfo) tfbridge.ProviderInfo {
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	thing := &schema.Resource{
		Schema: schemas, ReadContext: nothing, UpdateContext: nothing, DeleteContext: nothing,
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("1")
			return nil
		},
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
	return tfbridge.ProviderInfo{
		Name: "tuned", P: shimv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"tuned_thing": thing}}),
		Resources: map[string]*tfbridge.ResourceInfo{"tuned_thing": {Tok: tunedToken, Fields: fields}},
	}
}

func plainAndTuned(t require.TestingT, prov tfbridge.ProviderInfo, pulumiSchema []byte) (plain, tuned pulumirpc.ResourceProviderServer) {
	ctx := context.Background()
	plain = tfbridge.NewProvider(ctx, nil, "tuned", "1.0.0", prov.P, prov, pulumiSchema)
	tuned = tfsdk.NewBridge(ctx, nil, "tuned", "1.0.0", prov, pulumiSchema)
	for _, server := range []pulumirpc.ResourceProviderServer{plain, tuned} {
		_, err := server.Configure(ctx, &pulumirpc.ConfigureRequest{AcceptSecrets: true})
		require.NoError(t, err)
	}
	return plain, tuned
}

// drawTunedField returns a field, its mapping if it has one, and a way to make a value for it.
func drawTunedField(t *rapid.T, key string) (*schema.Schema, *tfbridge.SchemaInfo, func(string) any) {
	s := &schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: rapid.Bool().Draw(t, "forceNew"), Sensitive: rapid.Bool().Draw(t, "sensitive")}
	element := func(text string) any { return text }
	kind := rapid.SampledFrom([]string{"string", "default", "map", "strings", "blocks"}).Draw(t, "kind")
	switch kind {
	case "default":
		s.Default = "a"
	case "map":
		s.Type, s.Elem = schema.TypeMap, &schema.Schema{Type: schema.TypeString}
		element = func(text string) any { return map[string]any{"rule": text, "fixed_ip": text} }
	case "strings":
		s.Elem = &schema.Schema{Type: schema.TypeString}
	case "blocks":
		// The nested field shares its key with one that may be at the top.
		s.Elem = &schema.Resource{Schema: map[string]*schema.Schema{"fixed_ip": {Type: schema.TypeString, Optional: true}}}
		element = func(text string) any { return map[string]any{"fixedIp": text} }
	}
	info := rapid.SampledFrom([]*tfbridge.SchemaInfo{nil, nil, {}, {Name: "my" + key}, {Secret: tfbridge.True()}}).Draw(t, "info")
	if kind != "strings" && kind != "blocks" {
		return s, info, element
	}
	s.Type = rapid.SampledFrom([]schema.ValueType{schema.TypeList, schema.TypeSet}).Draw(t, "collection")
	s.MaxItems = rapid.IntRange(0, 1).Draw(t, "maxItems")
	flat := s.MaxItems == 1
	if info != nil && rapid.Bool().Draw(t, "overridden") {
		flat = !flat
		info.MaxItemsOne = &flat
	}
	if flat {
		return s, info, element
	}
	return s, info, func(text string) any { return []any{element(text)} }
}

func TestTunedBridgeGivesTheSameAnswers(t *testing.T) {
	QuietBridge(t)
	keys := []string{"rule", "rules", "fixed_ip", "fixed_ips", "policy", "ip_v6", "_hidden", "trailing_"}
	seeded(t, "100")
	rapid.Check(t, func(t *rapid.T) {
		schemas, fields, values := map[string]*schema.Schema{}, map[string]*tfbridge.SchemaInfo{}, map[string]func(string) any{}
		for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 1, 6, rapid.ID).Draw(t, "keys") {
			var info *tfbridge.SchemaInfo
			schemas[key], info, values[key] = drawTunedField(t, key)
			if info != nil {
				fields[key] = info
			}
		}
		prov := tunedProvider(schemas, fields)
		plain, tuned := plainAndTuned(t, prov, nil)
		shimmed := prov.P.ResourcesMap().Get("tuned_thing").Schema()

		want, got := Stack{URN: tunedURN}, Stack{URN: tunedURN}
		for range 4 {
			program := map[string]any{}
			for _, key := range slices.Sorted(maps.Keys(values)) {
				if text := rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, key); text != "" {
					program[tfbridge.TerraformToPulumiNameV2(key, shimmed, fields)] = values[key](text)
				}
			}
			ctx, inputs := t.Context(), resource.NewPropertyMapFromMap(program)
			wanted, result := want.Up(ctx, plain, inputs), got.Up(ctx, tuned, inputs)
			require.NoError(t, wanted.Err)
			require.NoError(t, result.Err)
			require.True(t, proto.Equal(wanted.Diff, result.Diff), "%v\n%v", wanted.Diff, result.Diff)
			require.Equal(t, want, got)

			switch rapid.SampledFrom([]string{"nothing", "refresh", "import"}).Draw(t, "then") {
			case "refresh":
				_, wantedErr := want.Refresh(ctx, plain)
				_, err := got.Refresh(ctx, tuned)
				require.Equal(t, wantedErr, err)
			case "import":
				require.Equal(t, want.Import(ctx, plain), got.Import(ctx, tuned))
			}
			require.Equal(t, want, got)
		}
	})
}
