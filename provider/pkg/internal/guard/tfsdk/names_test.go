package tfsdk

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/stretchr/testify/assert"
)

func TestNamesAreSpelledWhenTheirTypeIsFirstUsed(t *testing.T) {
	list := &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
	prov, speller := withSpelledNames(tunedProvider(
		map[string]*schema.Schema{"fixed_ip": list, "rule": list, "rules": list, "tag": list},
		map[string]*tfbridge.SchemaInfo{"rule": {Secret: tfbridge.True()}, "tag": {Name: "labels"}}))
	info := prov.Resources["tuned_thing"]

	speller.spell("not a URN")
	speller.spell("urn:pulumi:test::test::tuned:index/other:Other::thing")
	assert.Len(t, info.Fields, 2)

	speller.spell("urn:pulumi:test::test::my:index:Parent$" + tunedToken + "::thing")
	assert.Equal(t, map[string]*tfbridge.SchemaInfo{
		"fixed_ip": {Name: "fixedIps"}, "rule": {Name: "rule", Secret: tfbridge.True()}, "rules": {Name: "rules"}, "tag": {Name: "labels"},
	}, info.Fields)
}

func TestAGivenNameStillBeatsADerivedOne(t *testing.T) {
	text := &schema.Schema{Type: schema.TypeString, Optional: true}
	schemas := shimv2.NewSchemaMap(map[string]*schema.Schema{"zone_name": text, "zone": text})
	for _, key := range []string{"zone", "not_in_the_schema"} {
		fields := map[string]*tfbridge.SchemaInfo{key: {Name: "zoneName"}}
		assert.Equal(t, fields, spelledFields(schemas, fields))
	}
}
