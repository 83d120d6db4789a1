package tfsdk

import (
	"context"
	"maps"
	"os"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/segmentio/encoding/json"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A tunedBridge gives the bridge's own answers for less work. The bridge inside it has a smaller schema
// and a mapping with its names spelled out, and neither is shown to a caller.
type tunedBridge struct {
	pulumirpc.ResourceProviderServer
	names  nameSpeller
	schema []byte
	plain  func() pulumirpc.ResourceProviderServer
}

// NewBridge is [tfbridge.NewProvider], tuned. It does not change prov.
func NewBridge(
	ctx context.Context, host *provider.HostClient, pkg, version string, prov tfbridge.ProviderInfo, pulumiSchema []byte,
) pulumirpc.ResourceProviderServer {
	// The muxer shares the schema with providers that we know nothing of.
	if len(prov.MuxWith) > 0 {
		return tfbridge.NewProvider(ctx, host, pkg, version, prov.P, prov, pulumiSchema)
	}
	spelled, names := withSpelledNames(prov)
	return &tunedBridge{
		ResourceProviderServer: tfbridge.NewProvider(ctx, host, pkg, version, prov.P, spelled, inputTypes(pulumiSchema)),
		names:                  names,
		schema:                 pulumiSchema,
		plain: func() pulumirpc.ResourceProviderServer {
			return tfbridge.NewProvider(ctx, host, pkg, version, prov.P, prov, nil)
		},
	}
}

func (b *tunedBridge) GetSchema(ctx context.Context, req *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	resp, err := b.ResourceProviderServer.GetSchema(ctx, req)
	if err == nil {
		resp.Schema = string(b.schema)
	}
	return resp, err
}

func (b *tunedBridge) GetMapping(ctx context.Context, req *pulumirpc.GetMappingRequest) (*pulumirpc.GetMappingResponse, error) {
	return b.plain().GetMapping(ctx, req)
}

// These six are the only other calls in which the bridge reads a resource's fields.

func (b *tunedBridge) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	b.names.spell(req.GetUrn())
	return b.ResourceProviderServer.Check(ctx, req)
}

func (b *tunedBridge) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	b.names.spell(req.GetUrn())
	return b.ResourceProviderServer.Diff(ctx, req)
}

func (b *tunedBridge) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	b.names.spell(req.GetUrn())
	return b.ResourceProviderServer.Create(ctx, req)
}

func (b *tunedBridge) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	b.names.spell(req.GetUrn())
	return b.ResourceProviderServer.Read(ctx, req)
}

func (b *tunedBridge) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	b.names.spell(req.GetUrn())
	return b.ResourceProviderServer.Update(ctx, req)
}

func (b *tunedBridge) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	b.names.spell(req.GetUrn())
	return b.ResourceProviderServer.Delete(ctx, req)
}

type typeCheckersSchema struct {
	Config struct {
		Variables map[string]pschema.TypeSpec `json:"variables,omitempty"`
	} `json:"config"`
	Resources map[string]struct {
		InputProperties map[string]pschema.TypeSpec `json:"inputProperties,omitempty"`
	} `json:"resources,omitempty"`
	Types map[string]struct {
		Properties map[string]pschema.TypeSpec `json:"properties,omitempty"`
		// The checker asks only whether there are any.
		Enum []struct{} `json:"enum,omitempty"`
	} `json:"types,omitempty"`
}

// inputTypes cuts a schema down to that part. The bridge parses all that it is given at every start,
// with a slower decoder than this one, and keeps it for each garbage collection to scan. Most of a
// schema is descriptions, outputs and functions. One that cannot be read is left for the bridge to judge.
func inputTypes(pulumiSchema []byte) []byte {
	var checked typeCheckersSchema
	if _, err := json.Parse(pulumiSchema, &checked, json.ZeroCopy); err != nil {
		return pulumiSchema
	}
	small, err := json.Append(nil, checked, 0)
	if err != nil {
		return pulumiSchema
	}
	return small
}

// A nameSpeller writes each property's Pulumi name into the mapping. To find the Terraform name of a
// property, the bridge otherwise derives the Pulumi name of every field of the resource, letter by
// letter, and it does so several times for each property of each call.
//
// A type is spelled when it is first used, because large providers build their schemas on demand.
type nameSpeller map[tokens.Type][]func()

func withSpelledNames(prov tfbridge.ProviderInfo) (tfbridge.ProviderInfo, nameSpeller) {
	speller := nameSpeller{}
	prov.Resources = maps.Clone(prov.Resources)
	for name, original := range prov.Resources {
		if original == nil {
			continue
		}
		info := *original
		prov.Resources[name] = &info
		speller[info.Tok] = append(speller[info.Tok], sync.OnceFunc(func() {
			if r, ok := prov.P.ResourcesMap().GetOk(name); ok {
				info.Fields = spelledFields(r.Schema(), info.Fields)
			}
		}))
	}
	return prov, speller
}

// spell must return before the bridge reads the fields of the resource's type.
func (s nameSpeller) spell(urn string) {
	if urn := resource.URN(urn); urn.IsValid() {
		for _, once := range s[urn.Type()] {
			once()
		}
	}
}

// spelledFields returns fields, with the name that the bridge would derive for each top-level field.
// If two fields share a name it returns them as they are, since a name that is given beats a derived one.
func spelledFields(schemas shim.SchemaMap, fields map[string]*tfbridge.SchemaInfo) map[string]*tfbridge.SchemaInfo {
	spelled := make(map[string]*tfbridge.SchemaInfo, schemas.Len())
	maps.Copy(spelled, fields)
	schemas.Range(func(key string, _ shim.Schema) bool {
		var field tfbridge.SchemaInfo
		if given := fields[key]; given != nil {
			field = *given
		}
		field.Name = tfbridge.TerraformToPulumiNameV2(key, schemas, fields)
		spelled[key] = &field
		return true
	})
	taken := map[string]bool{}
	for _, field := range spelled {
		if field == nil || field.Name == "" {
			continue
		}
		if taken[field.Name] {
			return fields
		}
		taken[field.Name] = true
	}
	return spelled
}

// ballast is never touched, and so takes no memory, but the collector counts it as live. A plugin keeps a few megabytes
// and each Diff leaves hundreds of kilobytes behind, so it would otherwise collect every few resources.
var ballast []byte

// PaceCollector lets 12 MiB more garbage gather between collections, unless the user has settings of their own.
func PaceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 12<<20)
	}
}
