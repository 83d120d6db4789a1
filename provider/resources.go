// Package provider maps terraform-provider-openstack to a Pulumi package that is a drop-in for the
// official one: the same tokens, property names, auto-naming and OS_* defaults.
package provider

import (
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/contract"
	"github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"
)

// Name is the name of the Pulumi package and of its plugin.
const Name = "openstack"

// downloadURL is where Pulumi looks for the plugin when an SDK needs it and it is not installed.
// With no URL, Pulumi would look among the official provider's releases. The name can never resolve
// (RFC 6761), so the run fails instead; PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES can map it to a server.
const downloadURL = "https://install-holdfast-first.invalid"

// Provider returns the mapping. It runs at every start of the plugin, so it reads no metadata and
// walks no nested schema.
func Provider() tfbridge.ProviderInfo {
	upstream := openstack.Provider()
	prov := tfbridge.ProviderInfo{
		P:                       shimv2.NewProvider(upstream),
		Name:                    Name,
		Version:                 Version,
		DisplayName:             "OpenStack (Holdfast)",
		Publisher:               "Holdfast",
		Description:             "A Pulumi package for OpenStack that does not replace resources without need.",
		Keywords:                []string{"pulumi", "openstack", "holdfast", "category/cloud"},
		License:                 "Apache-2.0",
		GitHubOrg:               "terraform-provider-openstack",
		TFProviderModuleVersion: "v3",
		PluginDownloadURL:       downloadURL,
		Config:                  config(),
		JavaScript: &tfbridge.JavaScriptInfo{
			PackageName:          "@holdfast-iac/openstack",
			TypeScriptVersion:    "^5.0.0",
			RespectSchemaVersion: true,
		},
		Python: &tfbridge.PythonInfo{
			PackageName:          "holdfast_openstack",
			RespectSchemaVersion: true,
			PyProject:            struct{ Enabled bool }{true},
		},
		Golang: &tfbridge.GolangInfo{
			ImportBasePath:                 "github.com/holdfast-iac/holdfast/sdk/go/openstack",
			GenerateResourceContainerTypes: true,
			RespectSchemaVersion:           true,
		},
	}
	mapResources(&prov, slices.Collect(maps.Keys(upstream.ResourcesMap)))
	mapFunctions(&prov, slices.Collect(maps.Keys(upstream.DataSourcesMap)))

	// Every Pulumi resource has outputs of its own, so the official provider renamed Heat's.
	prov.Resources["openstack_orchestration_stack_v1"].Fields = map[string]*tfbridge.SchemaInfo{
		"outputs": {Name: "StackOutputs"},
	}
	prov.SetAutonaming(255, "-")
	return prov
}

func config() map[string]*tfbridge.SchemaInfo {
	fromEnv := func(variable string) *tfbridge.SchemaInfo {
		return &tfbridge.SchemaInfo{Default: &tfbridge.DefaultInfo{EnvVars: []string{variable}}}
	}
	return map[string]*tfbridge.SchemaInfo{
		// Upstream reads the other OS_* variables itself, which keeps their values out of the state.
		"allow_reauth":  fromEnv("OS_ALLOW_REAUTH"),
		"cloud":         fromEnv("OS_CLOUD"),
		"delayed_auth":  fromEnv("OS_DELAYED_AUTH"),
		"endpoint_type": fromEnv("OS_ENDPOINT_TYPE"),
		"insecure":      fromEnv("OS_INSECURE"),
		"region":        fromEnv("OS_REGION_NAME"),
		"swauth":        fromEnv("OS_SWAUTH"),

		"application_credential_secret": {Secret: tfbridge.True()},
		"key":                           {Secret: tfbridge.True()},
		"password":                      {Secret: tfbridge.True()},
		"token":                         {Secret: tfbridge.True()},
	}
}

// Schema is the Pulumi schema of the mapping. `make schema` writes it.
//
//go:embed cmd/pulumi-resource-openstack/schema.json
var Schema []byte

const (
	upstreamPrefix = "openstack_"
	indexModule    = "index"
)

//go:embed names.json
var namesFile []byte

// names follow the official provider's, misspellings included, since programs and state refer to them. Whatever is not listed
// gets its name from defaultName. The former ones were first published in the index module.
var names struct{ Resources, Functions, FormerResources, FormerFunctions map[string]string }

func init() { contract.AssertNoErrorf(json.Unmarshal(namesFile, &names), "names.json") }

// modules lists the upstream services whose module has another name.
var modules = map[string]string{
	"db":       "database",
	"fw":       "firewall",
	"lb":       "loadbalancer",
	"taas":     indexModule,
	"workflow": indexModule,
}

// defaultName turns "dns_zone_share_v2" into "dns" and "ZoneShareV2".
func defaultName(key string) (module, name string) {
	words := strings.Split(key, "_")
	module = words[0]
	if renamed, ok := modules[module]; ok {
		module = renamed
	}
	if module != indexModule {
		words = words[1:]
	}
	for _, word := range words {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return module, name
}

func mapResources(prov *tfbridge.ProviderInfo, keys []string) {
	prov.Resources = make(map[string]*tfbridge.ResourceInfo, len(keys)+len(names.FormerResources))
	for _, upstream := range keys {
		key := strings.TrimPrefix(upstream, upstreamPrefix)
		module, name := defaultName(key)
		if listed, ok := names.Resources[key]; ok {
			name = listed
		}
		info := &tfbridge.ResourceInfo{Tok: tfbridge.MakeResource(Name, module, name)}
		prov.Resources[upstream] = info
		if former, ok := names.FormerResources[key]; ok {
			old := tfbridge.MakeResource(Name, indexModule, former)
			prov.RenameResourceWithAlias(upstream, old, info.Tok, indexModule, module, info)
		}
	}
}

func mapFunctions(prov *tfbridge.ProviderInfo, keys []string) {
	prov.DataSources = make(map[string]*tfbridge.DataSourceInfo, len(keys)+len(names.FormerFunctions))
	for _, upstream := range keys {
		key := strings.TrimPrefix(upstream, upstreamPrefix)
		module, name := defaultName(key)
		name = "get" + name
		if listed, ok := names.Functions[key]; ok {
			name = listed
		}
		info := &tfbridge.DataSourceInfo{Tok: tfbridge.MakeDataSource(Name, module, name)}
		prov.DataSources[upstream] = info
		if former, ok := names.FormerFunctions[key]; ok {
			old := tfbridge.MakeDataSource(Name, indexModule, former)
			prov.RenameDataSource(upstream, old, info.Tok, indexModule, module, info)
		}
	}
}
