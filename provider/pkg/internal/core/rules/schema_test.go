package rules

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func schemaForTests(t testing.TB) *schema {
	s, err := parseSchema([]byte(rulesTestdata(t, "schema.json")))
	require.NoError(t, err)
	return s
}

func TestParseSchemaRefusesOtherText(t *testing.T) {
	for _, text := range []string{"", "{}", `{"name": "a", "resources": []}`} {
		_, err := parseSchema([]byte(text))
		assert.ErrorContains(t, err, "the provider's schema")
	}
}

func TestSchemaAcceptsWhatCanMatch(t *testing.T) {
	s := schemaForTests(t)
	for text := range strings.FieldsSeq(`
		shop:compute/server:Server shop:compute:Server#size shop:** shop:**#region shop:*:Bucket#region
		shop:compute:Server#disks[0].label shop:compute:Server#disks[*].parent.parent.volumeSize
		shop:compute:Server#tags.any shop:compute:Server#tags[*] shop:compute:Server#extra.a[0].b
		shop:compute:Server#boot.label shop:compute:Server#*.label shop:compute:Server#disks[*].*.*.*
		other:a:B#c shopping:a:B **::image#localFilePath *:compute:Nothing urn:pulumi:dev::**#any
		urn:pulumi:dev::p::shop:compute/server:Server::web#size urn:pulumi:shop::shop::other:a:B::shop:a:B#c
		**::my:own:Group$shop:compute/server:Server::*#size **::shop:my:Group$other:a:B::x#c
		**::shop:compute/**#childProperty **::shop:blue
		shop:compute:Shaper shop:queue:Topic **::shop:queue/** shop:example.com/v1:Server#any shop:*:Widget shop:**Widget
	`) {
		sel, err := ParseSelector(text)
		require.NoError(t, err)
		assert.NoError(t, checkAgainst(s, Rules{}, sel), text)
	}
}

func TestSchemaRefusesWhatCannotMatch(t *testing.T) {
	s := schemaForTests(t)
	const server = `did you mean "shop:compute/server:Server"?`
	for text, want := range map[string]string{
		"shop:compute/server:Sever":                             server,
		"shop:compute:server":                                   server,
		"Shop:compute:Server":                                   server,
		"shop:index/server:Server":                              server,
		"urn:pulumi:dev::p::a:b:C$shop:compute/server:Sever::x": server,
		"**::shop:compute:Server::web":                          server, // a URN holds the full token
		"**$shop:compute/server:Sever::*":                       server,
		"**::shop:compute/server:Server":                        "add ::*",
		"shop:compute/server:Server::**":                        "matches no resource type",
		"shop:compote/**":                                       `did you mean "shop:compute/**"?`,
		"shop:**#regoin":                                        `did you mean "region"?`,
		"shop:storage:*#size":                                   "the choices are region",
		"**::shop:compute/server:Server::*#sise":                `did you mean "size"?`,
		"shop:compute:Server#user_data":                         `did you mean "userData"?`,
		"shop:compute:Server#disks[*].volume_size":              `did you mean "disks[*].volumeSize"?`,
		"shop:compute:Server#boot.parent.lable":                 `did you mean "boot.parent.label"?`,
		"shop:compute:Server#disks.label":                       "write disks[*]",
		"shop:compute:Server#disks[-1]":                         "write disks[*]",
		"shop:compute:Server#disks[0][0]":                       "not a list",
		"shop:compute:Server#tags[0]":                           "not a list",
		"shop:compute:Server#tags.a.b":                          "tags.a has no parts",
		"shop:compute:Server#tier[*]":                           "tier has no parts",
		"shop:compute:Server#address":                           "only an output",
	} {
		sel, err := ParseSelector(text)
		require.NoError(t, err)
		assert.ErrorContains(t, checkAgainst(s, Rules{}, sel), want, text)
	}
}

func TestSchemaChecksAPropertyOfOneType(t *testing.T) {
	s := schemaForTests(t)
	assert.NoError(t, s.checkProperty("shop:compute/server:Server", nil))
	assert.NoError(t, s.checkProperty("shop:compute/server:Server", resource.PropertyPath{"size"}))
	assert.NoError(t, s.checkProperty("shop:custom/v1:Thing", resource.PropertyPath{"any"}))
	assert.EqualError(t, s.checkProperty("shop:compute/server:Server", resource.PropertyPath{"zones"}),
		`shop:compute/server:Server has no input property "zones"; did you mean "zone"?`)
}

func TestSchemaChecksEveryRule(t *testing.T) {
	rules, err := Parse("f", []byte(rulesTestdata(t, "holdfast.yaml")))
	require.NoError(t, err)
	require.NoError(t, checkAgainst(schemaForTests(t), rules))

	rules, err = Parse("f", []byte(`rules:
- {resource: "shop:storage:Bukcet", then: deny}
- {resource: "shop:storage:Bucket#regions", then: keep}
- {resource: "shop:storage:Bucket", when: "has(news.regoin)", then: deny}
- {resource: "shop:compute:Server", when: "olds.address == olds.id && news.size == ''", then: deny}
- {resource: "shop:compute:Server", when: "new.all(news, news.label == '')", then: deny}
`))
	require.NoError(t, err)
	assert.EqualError(t, checkAgainst(schemaForTests(t), rules),
		`f:3: shop:storage:Bucket has no input property "regions"; did you mean "region"?
f:4: the condition reads news.regoin, which shop:storage:Bucket does not have; did you mean "region"?
f:2: unknown resource type "shop:storage:Bukcet"; did you mean "shop:storage/bucket:Bucket"?`)
}

func TestSchemaFaultsAreAtTheirOwnLines(t *testing.T) {
	rules, err := Parse("f", []byte(`rules:
- then: keep
  resource: shop:storage:Bucket
  property: regions
  when: has(news.regoin) && has(new.any)
- then: deny
  resource: shop:storage:Bukcet
- then: keep
  resource: shop:storage:Bucket#regions
`))
	require.NoError(t, err)
	assert.Regexp(t, `^f:4: .*"regions".*\nf:5: .*news.regoin.*\nf:9: .*"regions".*\nf:7: .*Bukcet.*$`,
		checkAgainst(schemaForTests(t), rules))
}

func TestSchemaChecksWhatAConditionReads(t *testing.T) {
	s := schemaForTests(t)
	for _, c := range []struct{ property, then, when, fault string }{
		{"disks[*]", "deny", "has(new.label) && old.parent.volumeSize > 1", ""},
		{"disks", "deny", "new.all(d, d.label != old[0].label) && new[size(new) - 1]['label'] == ''", ""},
		{"tags", "deny", "has(new.any) && 'any' in old && new.all(k, new[k] == old[k])", ""},
		{"extra", "deny", "new.a[0].b == news.extra.c", ""},
		{"boot", "deny", "type(new) == string || has(new.label)", ""},
		{"size", "deny", "olds.id == olds.address && 'zone' in news && 'x' in news.disks", ""},
		{"size", "deny", "[olds, news].all(new, has(new.zone))", ""},
		{"size", "keep", "olds.zone == news.zone", ""},
		{"disks[*]", "deny", "has(new.lable)", `reads new.lable, .* did you mean "label"\?`},
		{"disks[*]", "deny", "has(old.parnet.label)", `reads old.parnet, .* did you mean "parent"\?`},
		{"disks", "deny", "has(new.label)", `new is a list`},
		{"disks", "deny", "new.exists(d, has(d.volume_size))", `reads new\[\*\].volume_size, .*"volumeSize"`},
		{"size", "deny", "has(news.disks[0].lable)", `reads news.disks\[\*\].lable`},
		{"size", "deny", "'zoen' in news", `reads news.zoen, .*"zone"`},
		{"size", "deny", "[olds['zoen']].size() == 1", `reads olds.zoen, .*"zone"`},
		{"size", "deny", "news.zoen.startsWith('a')", `reads news.zoen`},
		{"size", "deny", "has(new.zone)", `reads new.zone, which .* does not have`},
		{"size", "deny", "has(news.address)", `reads news.address, which .* does not have`},
		{"size", "keep", "has(olds.address)", `only an output; in a keep rule`},
		{"size", "keep", "has(olds.id)", `only an output; in a keep rule`},
	} {
		rules, err := Parse("f", fmt.Appendf(nil,
			"rules: [{resource: 'shop:compute:Server', property: %q, then: %s, when: %q}]", c.property, c.then, c.when))
		require.NoError(t, err, c.when)
		if err := checkAgainst(s, rules); c.fault == "" {
			assert.NoError(t, err, c.when)
		} else {
			assert.Regexp(t, `^f:1: .*`+c.fault+`.*$`, err, c.when)
		}
	}
}

// checkAgainst has all that a run would find by its first deletion.
func checkAgainst(s *schema, own Rules, selectors ...Selector) error {
	n := NewSchemaChecker(s.Name, nil, nil)
	n.schema = func() (*schema, error) { return s, nil }
	return errors.Join(n.Check(own, []Scope{{Variable: "V", Selectors: selectors}}), n.RefuseMisspeltTypes("urn:pulumi:s::p::other:index:Other::other"))
}
