package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider"
)

// asPlugin makes the test binary run main, which saves linking the plugin again.
const asPlugin = "TEST_AS_PLUGIN"

func TestMain(m *testing.M) {
	if os.Getenv(asPlugin) != "" {
		main()
		return
	}
	m.Run()
}

func plugin(t *testing.T, flag string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], flag)
	cmd.Env = append(os.Environ(), asPlugin+"=1")
	out, err := cmd.Output()
	require.NoError(t, err)
	return out
}

func TestVersionFlag(t *testing.T) {
	assert.Equal(t, provider.Version+"\n", string(plugin(t, "-version")))
}

func TestProviderInfoFlag(t *testing.T) {
	var info tfbridge.MarshallableProviderInfo
	require.NoError(t, json.Unmarshal(plugin(t, "-get-provider-info"), &info))
	assert.Equal(t, "openstack", info.Name)
	assert.EqualValues(t, "openstack:compute/instance:Instance", info.Resources["openstack_compute_instance_v2"].Tok)
	assert.Contains(t, info.Provider.Resources["openstack_compute_instance_v2"], "flavor_id")
}
