package rules

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
		"":                          "needs a type token",
		"holdfast:dat":              `did you mean "holdfast:data"`,
		"holdfst:routine":           `did you mean "holdfast:routine"`,
		"holdfast:everything":       "the choices are",
		"web":                       "needs a type token",
		"*::web":                    "only **",
		"openstack:*":               "three parts",
		"'**::web'":                 "quote",
		"**::web#":                  "empty",
		"**::web#a[":                "not a property path",
		"**::a\n**::b":              "not text",
		strings.Repeat("a:", 40000): "limited to",
	} {
		_, err := ParseSelector(text)
		assert.ErrorContains(t, err, because, "%.40q", text)
	}
}

func TestAnEscapedNameSelectsItselfAlone(t *testing.T) {
	const prefix = "urn:pulumi:prod::shop::a:b:C::"
	names := []string{"db", "db,eu", "db-eu", "*", "**", "a#b", "a-b", "db ", `db\x2ceu`, `CORP\ann`, "a\nb", "${x}", "\u202e", "データ"}
	for _, name := range names {
		s, err := ParseSelector("**::" + Escape(name))
		require.NoError(t, err, name)
		assert.True(t, s.EndsInExactName(), name)
		assert.Equal(t, name, s.ExactName())
		assert.NotContains(t, s.String(), ",")
		for _, other := range names {
			assert.Equal(t, name == other, s.Matches(resource.URN(prefix+other)), "%q and %q", name, other)
		}
	}
}

func TestAClassSelectsByType(t *testing.T) {
	data, err := ParseSelector("holdfast:data")
	require.NoError(t, err)
	routine, err := ParseSelector("holdfast:routine#*")
	require.NoError(t, err)
	const claim, job = "urn:pulumi:a::b::kubernetes:core/v1:PersistentVolumeClaim::c", "urn:pulumi:a::b::x:y:Z$kubernetes:batch/v1:Job::c"
	assert.Equal(t, []bool{true, false, false, true}, []bool{data.Matches(claim), data.Matches(job), routine.Matches(claim), routine.Matches(job)})
}
