//go:build wild

package wild

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestABareHatchOnKubernetes(t *testing.T) {
	s := harness.Kubernetes(t)
	s.Program(`
settings: {type: "kubernetes:core/v1:ConfigMap", properties: {metadata: {name: settings}, data: {color: red}}}
web:
  type: kubernetes:core/v1:Pod
  properties:
    metadata: {name: web, annotations: {pulumi.com/skipAwait: "true"}}
    spec: {containers: [{name: main, image: "web:1", args: [first]}]}`)
	s.Up().Succeeds()
	s = s.With(hatch)

	s.Edit("red", "green", "web:1", "web:2")
	s.Updates("settings", "web")
	assert.Equal(t, "green", s.Kubectl("get", "configmap/settings", "-o=jsonpath={.data.color}").Stdout)
	assert.Equal(t, "web:2", s.Kubectl("get", "pod/web", "-o=jsonpath={.spec.containers[0].image}").Stdout)

	s.Edit("first", "second")
	s.Refuses("web").Says("args", "never")
}

// The provider names the annotation as the cause, though it has not changed.
func TestAnUnreadyJobIsReplacedOnRequest(t *testing.T) {
	s := harness.Kubernetes(t)
	s.Program(`
migrate:
  type: kubernetes:batch/v1:Job
  properties:
    metadata: {annotations: {pulumi.com/skipAwait: "true", pulumi.com/replaceUnready: "true"}}
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: migrate}]}}}`)
	s.Up().Succeeds()

	s.Through().Preview().Replaces("migrate")
	s.Replaces("migrate")
	s.With("PROVIDER_DENY_REPLACEMENTS=true").Refuses("migrate").Says("pulumi.com/replaceUnready")
}
