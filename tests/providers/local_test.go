package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestACertificateThatIsDueIsRenewed(t *testing.T) {
	s := harness.Terraform(t, "tls")
	s.Program(`
key: {type: "tls:index:PrivateKey", properties: {algorithm: ECDSA}}
site:
  type: tls:index:SelfSignedCert
  properties: {privateKeyPem: "${key.privateKeyPem}", allowedUses: [], validityPeriodHours: 24, earlyRenewalHours: 48}`)
	s.Up().Succeeds()

	s.With(hatch).Refuses("site")
	s.Replaces("site").Plan.Leaves("key")
}

// Read only echoes the state, so it must not pass for the cloud's word that a new length is already there.
func TestALongerRandomValueIsDrawnAgain(t *testing.T) {
	s := harness.Terraform(t, "random")
	s.Program(`suffix: {type: "random:index:String", properties: {length: 4}}`)
	s.Up().Succeeds()
	s.Edit("length: 4", "length: 8")

	s.With(hatch).Refuses("suffix").Says("length", "never")
	s.Replaces("suffix")
	assert.Len(t, s.Output("suffix", "result"), 8)
}

func TestARandomValueThatComesOutTheSameIsReplaced(t *testing.T) {
	s := harness.Terraform(t, "random")
	s.Program(`
zone: {type: "random:index:Integer", properties: {min: 0, max: 0, keepers: {image: first}}}
order: {type: "random:index:Shuffle", properties: {inputs: [a], keepers: {image: first}}}
secret: {type: "random:index:Password", properties: {length: 20, keepers: {image: first}}}`)
	s.Up().Succeeds()
	s.Edit("first", "second")
	s.Up().Succeeds().Says("3 replaced", "holdfast: replace keepers")
}
