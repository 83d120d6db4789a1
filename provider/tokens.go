package provider

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/contract"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
)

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
