package tfsdk

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
	tuned = NewBridge(ctx, nil, "tuned", "1.0.0", prov, pulumiSchema)
	for _, server := range []pulumirpc.ResourceProviderServer{plain, tuned} {
		_, err := server.Configure(ctx, &pulumirpc.ConfigureRequest{AcceptSecrets: true})
		require.NoError(t, err)
	}
	return plain, tuned
}

func TestTunedBridgeShowsTheOriginalSchemaAndMapping(t *testing.T) {
	prov := tunedProvider(map[string]*schema.Schema{"fixed_ip": {Type: schema.TypeString, Optional: true}}, nil)
	plain, tuned := plainAndTuned(t, prov, []byte(typedSchema))

	// The first calls for a type arrive together, and race to spell its names.
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			_, err := tuned.Check(t.Context(), &pulumirpc.CheckRequest{Urn: tunedURN})
			assert.NoError(t, err)
		})
	}
	calls.Wait()
	assert.Nil(t, prov.Resources["tuned_thing"].Fields, "the caller's mapping was changed")

	shown := func(server pulumirpc.ResourceProviderServer) []string {
		pulumiSchema, err := server.GetSchema(t.Context(), &pulumirpc.GetSchemaRequest{})
		require.NoError(t, err)
		mapping, err := server.GetMapping(t.Context(), &pulumirpc.GetMappingRequest{Key: "terraform"})
		require.NoError(t, err)
		_, err = server.GetSchema(t.Context(), &pulumirpc.GetSchemaRequest{Version: 2})
		return []string{pulumiSchema.GetSchema(), string(mapping.GetData()), fmt.Sprint(err)}
	}
	assert.Equal(t, shown(plain), shown(tuned))
}
