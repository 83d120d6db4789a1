package policy

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const portURN = resource.URN("urn:pulumi:prod::shop::my:index:Site$openstack:networking/port:Port::web.1")

func TestSelectorMatches(t *testing.T) {
	for text, want := range map[string]bool{
		string(portURN):                          true,
		"openstack:networking/port:Port":         true,
		"openstack:networking:Port":              true,
		" openstack:networking/*:* ":             true,
		"openstack:**":                           true,
		"**::web.1":                              true,
		"**:Port::web.*":                         true,
		"urn:pulumi:prod::**":                    true,
		"**::webx1":                              false,
		"**::web":                                false,
		"my:index:Site":                          false,
		"openstack:networking/port:PortForwards": false,
		"urn:pulumi:test::**":                    false,
		"*:*:Network":                            false,
	} {
		s, err := ParseSelector(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, s.Matches(portURN), text)

		var index ruleIndex
		index.init([]rule{{resource: s}})
		assert.Equal(t, want, len(index.of(portURN)) == 1, "the index on %s", text)
	}
}

func TestSelectorCoversWhatLiesBelowItsProperty(t *testing.T) {
	s, err := ParseSelector("**::web.1#fixedIps[*].subnetId")
	require.NoError(t, err)
	assert.True(t, s.Covers(portURN, resource.PropertyPath{"fixedIps", 2, "subnetId"}))
	assert.True(t, s.Covers(portURN, resource.PropertyPath{"fixedIps", 0, "subnetId", "x"}))
	assert.False(t, s.Covers(portURN, resource.PropertyPath{"fixedIps", 2}))
	assert.False(t, s.Covers(portURN, resource.PropertyPath{"fixedIps", 2, "ipAddress"}))
}

func TestASelectorThatCouldNeverMatchIsRefused(t *testing.T) {
	for text, because := range map[string]string{
		"":                         "needs a type token",
		"web":                      "needs a type token",
		"*::web":                   "only **",
		"openstack:*":              "three parts",
		"'**::web'":                "quote",
		"**::web#":                 "empty",
		"**::web#a[":               "not a property path",
		"**::a\n**::b":             "not text",
		strings.Repeat("a:", 3000): "limited to",
	} {
		_, err := ParseSelector(text)
		assert.ErrorContains(t, err, because, "%.40q", text)
	}
}

func TestTheSuggestedSelectorMatchesItsResource(t *testing.T) {
	for _, name := range []string{"plain", "a,b", "a#b", "it's", "a:b", "a::b", "a*", " padded ", "tab\t", "é"} {
		urn := resource.NewURN("s", "p", "", "pkg:mod/thing:Thing", name)
		parsed, err := parseScope("V", selectorFor(urn)+"#size", true)
		require.NoError(t, err, name)
		assert.True(t, parsed.covers(urn, resource.PropertyPath{"size"}), name)
	}
}

func FuzzSelector(f *testing.F) {
	for _, seed := range []string{"**::a#b[*].c", string(portURN), `a:b:c#["x.y"]`, "***:", "#", "a:b/c:*#[0]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseSelector(text)
		if err != nil {
			return
		}
		require.Contains(t, text, ":")
		if s.property != nil {
			require.IsType(t, "", s.property[0], "a path starts with a name")
		}
		var index ruleIndex
		index.init([]rule{{resource: s}})
		require.Equal(t, s.Matches(portURN), len(index.of(portURN)) == 1)
	})
}
