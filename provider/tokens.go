package provider

import (
	"strings"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
)

const (
	upstreamPrefix = "openstack_"
	indexModule    = "index"
)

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
	prov.Resources = make(map[string]*tfbridge.ResourceInfo, len(keys)+len(formerResources))
	for _, upstream := range keys {
		key := strings.TrimPrefix(upstream, upstreamPrefix)
		module, name := defaultName(key)
		if listed, ok := resourceNames[key]; ok {
			name = listed
		}
		info := &tfbridge.ResourceInfo{Tok: tfbridge.MakeResource(Name, module, name)}
		prov.Resources[upstream] = info
		if former, ok := formerResources[key]; ok {
			old := tfbridge.MakeResource(Name, indexModule, former)
			prov.RenameResourceWithAlias(upstream, old, info.Tok, indexModule, module, info)
		}
	}
}

func mapFunctions(prov *tfbridge.ProviderInfo, keys []string) {
	prov.DataSources = make(map[string]*tfbridge.DataSourceInfo, len(keys)+len(formerFunctions))
	for _, upstream := range keys {
		key := strings.TrimPrefix(upstream, upstreamPrefix)
		module, name := defaultName(key)
		name = "get" + name
		if listed, ok := functionNames[key]; ok {
			name = listed
		}
		info := &tfbridge.DataSourceInfo{Tok: tfbridge.MakeDataSource(Name, module, name)}
		prov.DataSources[upstream] = info
		if former, ok := formerFunctions[key]; ok {
			old := tfbridge.MakeDataSource(Name, indexModule, former)
			prov.RenameDataSource(upstream, old, info.Tok, indexModule, module, info)
		}
	}
}
