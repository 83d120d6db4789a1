package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func settingsOf(vars map[string]string) (settings, error) {
	return readSettings("azure-native", func(name string) string { return vars[name] })
}

func TestTheHatchTakesBooleansAndSelectors(t *testing.T) {
	for text, want := range map[string]bool{
		"true": true, " ON ": true, "1": true, "Yes": true, "**::other, **::web.1,": true,
		"": false, " ": false, "False": false, "0": false, "no": false, "off": false, "**::other": false,
	} {
		s, err := settingsOf(map[string]string{hatchVariable: text})
		require.NoError(t, err, text)
		assert.Equal(t, want, s.hatch.covers(portURN, resource.PropertyPath{"name"}), text)
	}
}

func TestAProvidersOwnVariableWinsUnlessEmpty(t *testing.T) {
	for own, want := range map[string]bool{"false": false, "": true} {
		s, err := settingsOf(map[string]string{
			hatchVariable: "true", "PULUMI_AZURE_NATIVE_DISABLE_REPLACEMENTS": own,
			denyVariable: "true", "PULUMI_AZURE_NATIVE_DENY_REPLACEMENTS": own,
		})
		require.NoError(t, err)
		assert.Equal(t, []bool{want, want}, []bool{s.hatch.all, s.deny.all})
	}
}

func TestABadSettingNamesItsVariable(t *testing.T) {
	for _, bad := range [][2]string{
		{hatchVariable, "ture"}, {hatchVariable, "true,**::a"}, {hatchVariable, ","}, {denyVariable, `"true"`},
		{denyVariable, strings.Repeat("a:b:c,", 2000)}, {"PULUMI_AZURE_NATIVE_DISABLE_REPLACEMENTS", "maybe"},
		{adoptVariable, "true"}, {liveVariable, "never"}, {timeoutVariable, "30"}, {timeoutVariable, "-1s"},
	} {
		_, err := settingsOf(map[string]string{bad[0]: bad[1]})
		assert.ErrorContains(t, err, bad[0], "%.20s", bad[1])
	}
}

func TestDefaultSettings(t *testing.T) {
	s, err := settingsOf(nil)
	require.NoError(t, err)
	assert.True(t, s.live)
	assert.Equal(t, 2*time.Minute, s.readTimeout)
	assert.False(t, s.hatch.touches(portURN) || s.deny.touches(portURN) || s.adopt.touches(portURN))
}
