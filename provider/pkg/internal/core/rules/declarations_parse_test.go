package rules

import (
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseDeclarationsFillsEachList(t *testing.T) {
	d, err := ParseDeclarations("f", []byte(`
locators: ["shop:**#region"]
global: [shop:storage:Bucket]
chosenIds: [shop:storage:Bucket, shop:compute:Server#tier]
identity: ["shop*:**#zone"]
destructive: [shop:compute:Server#boot]
blank: [shop:compute:Server#size]
identityInId: true
placeholders: [Size not found]
rules: [{resource: shop:compute:Server#size, when: "sameSize(old, new)", then: same}]
`))
	require.NoError(t, err)
	assert.Equal(t, "[shop:**#region] [shop:storage:Bucket] [shop:storage:Bucket shop:compute:Server#tier] "+
		"[shop*:**#zone] [shop:compute:Server#boot] [shop:compute:Server#size]",
		fmt.Sprint(d.locators, d.global, d.chosenIDs, d.identity, d.destructive[0].selectors, d.blank))
	assert.True(t, d.identityInID)
	assert.Equal(t, []string{"Size not found"}, d.placeholders)
	assert.Len(t, d.rules.list, 1)
	assert.NoError(t, d.Check("shop", []byte(rulesTestdata(t, "schema.json"))))
	assert.ErrorContains(t, d.Check("other", []byte(rulesTestdata(t, "schema.json"))), `package "shop", not "other"`)
}

func TestParseDeclarationsTellsEmptyIdentityFromNone(t *testing.T) {
	for text, present := range map[string]bool{"": false, "global: []": false, "identity: []": true, "identity:": true} {
		d, err := ParseDeclarations("f", []byte(text))
		require.NoError(t, err)
		assert.Equal(t, present, d.identity != nil, text)
	}
}

func TestParseDeclarationsReportsEveryFault(t *testing.T) {
	_, err := ParseDeclarations("f", []byte("chosenIDs: []\nglobal: [a:b:C#d]\nidentity:\n- a:b:C #d\nblank: a:b:C#d\n"))
	assert.Regexp(t, `^f:1: .*did you mean "chosenIds"\?\nf:2: .*whole type.*\nf:4: .*needs a property.*\nf:5: blank must be a list`, err)
	_, err = ParseDeclarations("f", []byte("identityInId: maybe\nplaceholders: [[]]\n"))
	assert.Regexp(t, `^f:1: .*true or false\nf:2: a placeholder must be text`, err)
}

func TestDeclarationsCheckFindsWhatParsingLeaves(t *testing.T) {
	d, err := ParseDeclarations("f", []byte(`locators: ["shop:**#regoin", "*:**#zones"]
global: [shpo:storage:Bucket]
rules:
- {resource: shop:compute:Server#sise, when: old ==, then: same}
`))
	require.NoError(t, err, "conditions are compiled late")
	assert.Regexp(t, `^locators: .*"region"\?\nlocators: .*"zone"\?\nglobal: .*start it with shop:\nf:4: .*does not compile.*\nf:4: .*"size"\?$`,
		d.Check("shop", []byte(rulesTestdata(t, "schema.json"))))
}

func TestDeclarationsCheckIdentityGlobs(t *testing.T) {
	d, err := ParseDeclarations("f", []byte(`identity: ['shop:**#["*Data"]', 'shop:**#["*Name"]']`))
	require.NoError(t, err)
	assert.Regexp(t, `^identity: [^\n]*\*Name[^\n]*$`, d.Check("shop", []byte(rulesTestdata(t, "schema.json"))))
}

func TestAnInputThatIsPartOfTheIDIsIdentity(t *testing.T) {
	const id = "/subscriptions/1/resourceGroups/Shop/providers/x/sites/my%20site"
	for value, want := range map[string]bool{"shop": true, "/subscriptions/1": true, "my site": true, "sho": false, "": false, "/": false} {
		assert.Equal(t, want, IsPartOfID(id, resource.NewProperty(value)), value)
	}
}
