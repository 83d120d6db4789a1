package rules

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
)

const portURN = resource.URN("urn:pulumi:prod::shop::my:index:Site$openstack:networking/port:Port::web.1")

// The index must find a rule exactly if its selector matches.
func FuzzSelector(f *testing.F) {
	for _, seed := range []string{
		"**::web.1", "**:Port::web.*", "**::web", "openstack:networking:Port", "openstack:**", "*:*:Network", "urn:pulumi:prod::**",
		"**::a#b[*].c", string(portURN), `a:b:c#["x.y"]`, "***:", "#", "a:b/c:*#[0]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseSelector(text)
		if err != nil {
			return
		}
		require.Contains(t, text, ":")
		if s.Property() != nil {
			require.IsType(t, "", s.Property()[0], "a path starts with a name")
		}
		index := NewIndex(Rules{list: []Rule{{Resource: s}}}, nil)
		require.Equal(t, s.Matches(portURN), len(index.RulesFor(portURN)) == 1)
	})
}
