package rules

import (
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const plainPortURN = "urn:pulumi:prod::shop::openstack:networking/port:Port::web.1"

func settingsOf(vars map[string]string) (Settings, error) {
	return ReadSettings("azure-native", func(name string) string { return vars[name] })
}

func TestTheHatchTakesBooleansAndSelectors(t *testing.T) {
	for text, want := range map[string]bool{
		"true": true, " ON ": true, "1": true, "Yes": true, "**::other, **::web.1,": true,
		"": false, " ": false, "False": false, "0": false, "no": false, "off": false, "**::other": false,
	} {
		s, err := settingsOf(map[string]string{HatchVariable: text})
		require.NoError(t, err, text)
		assert.Equal(t, want, s.Hatch.Covers(plainPortURN, resource.PropertyPath{"name"}), text)
	}
}

func TestAProvidersOwnVariableWinsUnlessEmpty(t *testing.T) {
	for own, want := range map[string]bool{"false": false, "": true} {
		s, err := settingsOf(map[string]string{
			HatchVariable: "true", "PULUMI_AZURE_NATIVE_DISABLE_REPLACEMENTS": own,
			DenyVariable: "true", "PULUMI_AZURE_NATIVE_DENY_REPLACEMENTS": own,
		})
		require.NoError(t, err)
		assert.Equal(t, []bool{want, want}, []bool{s.Hatch.IsTrue, s.Deny.IsTrue})
	}
}

func TestABadSettingNamesItsVariable(t *testing.T) {
	for _, bad := range [][2]string{
		{HatchVariable, "ture"}, {HatchVariable, "true,**::a"}, {HatchVariable, ","}, {DenyVariable, `"true"`},
		{DenyVariable, strings.Repeat("a:b:c,", 2000)}, {"PULUMI_AZURE_NATIVE_DISABLE_REPLACEMENTS", "maybe"},
		{AdoptVariable, "true"}, {LiveVariable, "never"}, {TimeoutVariable, "30"}, {TimeoutVariable, "-1s"},
	} {
		_, err := settingsOf(map[string]string{bad[0]: bad[1]})
		assert.ErrorContains(t, err, bad[0], "%.20s", bad[1])
	}
}

func TestDefaultSettings(t *testing.T) {
	s, err := settingsOf(nil)
	require.NoError(t, err)
	assert.True(t, s.MayReadCloud)
	assert.Equal(t, 2*time.Minute, s.ReadTimeout)
	assert.False(t, s.Hatch.Touches(plainPortURN, nil) || s.Deny.Touches(plainPortURN, nil) || s.Adopt.Touches(plainPortURN, nil))
}

// A variable that is set never passes for one that is not, unless it says false.
func FuzzVariables(f *testing.F) {
	for _, text := range []string{"true", " Off ", "**::web.1#name, **:Port,", ",", "30s", "a#b[0]['c,d']"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{HatchVariable, DenyVariable, AdoptVariable, AllowVariable, LiveVariable, TimeoutVariable} {
			s, err := settingsOf(map[string]string{name: text})
			if err != nil {
				require.ErrorContains(t, err, name)
				require.NotRegexp(t, `[\x00-\x1f\x7f]`, err.Error())
				continue
			}
			require.Positive(t, s.ReadTimeout)
			on, boolean := parseBoolean(strings.TrimSpace(text))
			for _, scope := range []Scope{s.Hatch, s.Deny, s.Adopt, s.Allow} {
				given := scope.Variable == name && strings.TrimSpace(text) != ""
				require.Equal(t, given && on, scope.IsTrue)
				require.Equal(t, given && !boolean, len(scope.Selectors) > 0)
			}
			require.False(t, s.Adopt.IsTrue || s.Allow.IsTrue, "only a selector vouches or approves")
		}
	})
}
