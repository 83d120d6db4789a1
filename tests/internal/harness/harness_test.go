package harness

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUsersSettingsStayOut(t *testing.T) {
	names := []string{
		"OS_CLOUD", "OS_TOKEN", "OS_CLIENT_CONFIG_FILE", "PULUMI_ACCESS_TOKEN", "PULUMI_HOME", "PULUMI_BACKEND_URL",
		"PROVIDER_DISABLE_REPLACEMENTS", "HOLDFAST_RULES", "http_proxy", "HTTPS_PROXY", "ALL_PROXY",
	}
	for _, name := range names {
		t.Setenv(name, "the-users-own")
	}
	s := New(t)
	for _, name := range names {
		assert.NotEqual(t, "the-users-own", toMap(s.Environ())[name], name)
		assert.Contains(t, s.EnvVars(), name)
		assert.NotEqual(t, "the-users-own", s.EnvVars()[name], name)
	}
	assert.Equal(t, os.DevNull, s.EnvVars()["OS_CLIENT_CONFIG_FILE"])
}

func TestOnlyLoopbackPasses(t *testing.T) {
	for _, address := range []string{"http://127.0.0.1:5000/v3", "http://[::1]:5000"} {
		assert.NoError(t, checkLoopback(address))
	}
	for _, address := range []string{
		"", "https://cloud.invalid/v3", "http://127.0.0.1.invalid", "http://127.0.0.1@cloud.invalid", "http://192.0.2.1",
	} {
		assert.ErrorContains(t, checkLoopback(address), "loopback", address)
	}
}

func TestCatalogMustStayOnLoopback(t *testing.T) {
	keystone := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusCreated)
		_, _ = fmt.Fprint(w, `{"token": {"catalog": [{"type": "network", "endpoints": [{"url": "https://cloud.invalid"}]}]}}`)
	}))
	defer keystone.Close()
	_, err := login("unset OS_CLOUD\nexport OS_AUTH_URL=" + keystone.URL + "\n")
	assert.ErrorContains(t, err, `loopback addresses only, not on "https://cloud.invalid"`)
}

func TestAProgramOfAnotherVersionIsNoticed(t *testing.T) {
	assert.NoError(t, checkPins(CLI(t), Root("tools", "cli", "go.mod")))
	assert.ErrorContains(t, checkPins(CLI(t), Root("tools", "go.mod")), "does not pin")
}

func TestViewsLeaveTheStackAlone(t *testing.T) {
	s := New(t)
	assert.Equal(t, "1", s.With("HOLDFAST_LIVE=1").EnvVars()["HOLDFAST_LIVE"])
	assert.Empty(t, s.Without("PULUMI_STACK").EnvVars()["PULUMI_STACK"])
	assert.Equal(t, []string{"env", CLI(t), "up", "--non-interactive"}, s.Through("env").Command("up").Args)

	assert.Empty(t, s.EnvVars()["HOLDFAST_LIVE"])
	assert.Equal(t, StackName, s.EnvVars()["PULUMI_STACK"])
	assert.Equal(t, CLI(t), s.Command("up").Args[0])
}

func TestTheCLIAcceptsANewStack(t *testing.T) {
	s := New(t)
	assert.Equal(t, "create", s.Preview().Op("app-test"))
	s.Up().Succeeds()
	s.EditState(func(d *apitype.DeploymentV3) { d.Resources[0].Outputs = map[string]any{"edited": true} })
	require.Len(t, s.Export().Resources, 1)
	assert.Equal(t, true, at(t, s.Export().Resources[0].Outputs, "edited"))
	assert.Nil(t, at(t, s.Export().Resources[0].Outputs, "absent.below"))
}
