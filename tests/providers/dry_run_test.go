//go:build wild

package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// The provider's dry run of the new Secret meets the old one, whose type cannot change.
func TestAProtectedObjectWithAFixedNameIsReplacedOnPurpose(t *testing.T) {
	s := harness.Kubernetes(t)
	s.Rules(`rules: [{resource: "**::keys", then: protect}]`)
	s.Program(`keys: {type: "kubernetes:core/v1:Secret", properties: {type: acme/first, ` +
		`metadata: {name: fixed, annotations: {pulumi.com/deletionPropagationPolicy: background}}}}`) // The cluster has no garbage collector.
	s.Up().Succeeds()
	s.Edit("acme/first", "acme/second")

	assert.Equal(t, 2, s.Run(s.Exec(harness.Holdfast(t), "up", "--yes")).Says("--allow '**::keys'").Code)
	s.Run(s.Exec(harness.Holdfast(t), "up", "--yes", "--allow", "**::keys")).Succeeds()
	assert.Equal(t, "acme/second", s.Kubectl("get", "secret/fixed", "-o=jsonpath={.type}").Stdout)
}
