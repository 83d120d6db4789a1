package failures

import (
	"net/http"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// hidden checks that neither a run nor the backend shows the secret.
func hidden(t *testing.T, s *harness.Stack, run harness.Result) {
	t.Helper()
	assert.NotContains(t, run.Text(), planted)
	assert.Empty(t, leaks(t, s))
}

// The engine marks what a bridged provider returns by the new inputs, and Holdfast may return an old value in their place.
func TestAnOldSecretStaysHidden(t *testing.T) {
	t.Parallel()
	const secret = `deviceOwner: "${word}", `
	for name, now := range map[string]string{"the new value is plain": "other", "the new value is secret": `{"fn::secret": other}`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			program := s.provider("") + s.port("removed", `description: `+oldNote+`, deviceOwner: "${word}-gone"`) +
				s.port("keptInMap", `valueSpecs: {description: "${word}"}, description: "${word}"`)
			for _, name := range []string{"keep", "unconfirmed", "refused"} {
				program += s.port(name, secret+"description: "+oldNote)
			}
			withSecret(s.Stack, program)
			s.Up().Succeeds()

			s.Edit(secret, "deviceOwner: "+now+", ", `{description: "${word}"}`, "{description: "+now+"}",
				`, deviceOwner: "${word}-gone"`, "", oldNote, newNote)
			s.Rules(secretRules + `  - {resource: "**::removed", property: deviceOwner, then: keep}`)
			s.Setenv(hatch + "**::unconfirmed,**::refused")
			s.neutron.inject(s.ID("unconfirmed"), faults{readBack: broken})
			s.neutron.inject(s.ID("refused"), faults{update: {status: http.StatusBadRequest}})
			hidden(t, s.Stack, s.Up("--diff", "--continue-on-error").Fails().
				Says("holdfast: keep deviceOwner", "could not be confirmed", "in place of deviceOwner failed"))

			s.neutron.heal()
			hidden(t, s.Stack, s.Refresh("--diff").Succeeds())
			s.Edit(newNote, "third-note")
			hidden(t, s.Stack, s.Up("--diff").Succeeds().Says("holdfast: keep deviceOwner", "holdfast: keep valueSpecs.description"))
			assert.Equal(t, planted, s.inCloud("keep", "device_owner"))
			assert.Equal(t, "other", s.inCloud("refused", "device_owner"))
			assert.Equal(t, now == "other", s.Output("refused", "deviceOwner") == "other", "only the old value stays secret")
		})
	}
}

func TestANestedOldSecretStaysHidden(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	cloud := fake.Install(t, s, "fixture")
	withSecret(s, `
inBlock: {type: "fixture:Cluster", properties: {description: note-one, network: {range: "${word}"}}}
inList: {type: "fixture:Cluster", properties: {description: note-one, pools: [{machine: small}, {machine: "${word}"}]}}
failed: {type: "fixture:Cluster", properties: {description: note-one, pools: [{machine: "${word}", zone: a}]}}`)
	s.Up().Succeeds()

	s.Edit(`"${word}"`, "other", "note-one", "note-two")
	s.Rules(`
rules:
  - {resource: "**::inBlock", property: network.range, then: keep}
  - {resource: "**::inList", property: "pools[*].machine", then: keep}
  - {resource: "**::failed", property: "pools[*].machine", then: update}`)
	hidden(t, s, s.Preview().Succeeds())
	repair := cloud.Break("Update")
	// The read after the failure finds this drift, so there is a state to store.
	cloud.Set(s.ID("failed"), "description", "drifted")
	hidden(t, s, s.With(offline).Up("--diff", "--continue-on-error").Fails().Says("in place of pools[0].machine failed"))
	hidden(t, s, s.Refresh("--diff").Succeeds())
	repair()

	for _, edit := range [][]string{nil, {"note-two", "note-three"}} {
		s.Edit(edit...)
		hidden(t, s, s.Up("--diff").Succeeds().Says("holdfast: keep network.range", "holdfast: keep pools[1].machine"))
		hidden(t, s, s.Refresh("--diff").Succeeds())
	}
	s.Pulumi("stack", "export", "--show-secrets").Succeeds().Says(planted)
}

func TestAStackWithSecretsSwitchesProviders(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	withSecret(s.Stack, s.provider("")+
		s.port("nic", `description: "${word}", deviceOwner: "${word}"`)+s.port("reader", `description: "${found.deviceOwner}"`))
	s.WriteFile("Pulumi.yaml", s.ReadFile("Pulumi.yaml")+`  found:
    fn::invoke:
      function: openstack:networking:getPort
      arguments: {portId: "${nic.id}", description: "${word}"}
      options: {provider: "${cloud}"}
`)
	hidden(t, s.Stack, s.Up().Succeeds())
	assert.Equal(t, planted, s.inCloud("reader", "description"), "the function's result")
	assert.Subset(t, s.Input("reader", "description"), map[string]any{resource.SigKey: resource.SecretSig})

	for _, use := range []func(){s.UseStock, s.UseGuarded} {
		use()
		hidden(t, s.Stack, s.Up("--expect-no-changes").Succeeds())
		hidden(t, s.Stack, s.Refresh().Succeeds())
	}
	s.Preview().Leaves("nic", "reader")

	s.Rules(`rules: [{resource: "**::nic", property: deviceOwner, then: keep}]`)
	s.Edit(`deviceOwner: "${word}"`, "deviceOwner: other")
	hidden(t, s.Stack, s.Up().Succeeds().Says("holdfast: keep deviceOwner"))
}
