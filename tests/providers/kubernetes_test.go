//go:build wild

package providers

import (
	"encoding/json"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestOneOfTwoPatchesIsTakenBack(t *testing.T) {
	const second = `
second: {type: "kubernetes:core/v1:NamespacePatch", properties: {metadata: {name: default, labels: {second: b}}}}`
	s := harness.Kubernetes(t)
	s.Program(`first: {type: "kubernetes:core/v1:NamespacePatch", properties: {metadata: {name: default, labels: {first: a}}}}` + second)
	s.Up().Succeeds()
	s.Program(`first: {type: "kubernetes:core/v1:NamespacePatch", properties: {metadata: {name: default, labels: {first: a}}}}`)
	s.Up().Succeeds()
	assert.Equal(t, "a", s.Kubectl("get", "namespace/default", "-o=jsonpath={.metadata.labels.first}{.metadata.labels.second}").Stdout)
}

func TestSpellingOutWhatTheServerFilledInKeepsTheObject(t *testing.T) {
	s := harness.Kubernetes(t)
	s.Program(`
same: {type: "kubernetes:core/v1:Secret", properties: {metadata: {name: same}, stringData: {a: x}}}
other: {type: "kubernetes:core/v1:Secret", properties: {metadata: {name: other}, stringData: {a: x}}}`)
	s.Up().Succeeds()

	s.Edit("{name: same},", "{name: same}, type: Opaque,")
	s.Through().Preview().Replaces("same")
	s.Updates("same").Decides("same", "stale", "type")
	s.Through().Preview().Leaves("same")

	s.Edit("{name: other},", "{name: other}, type: custom,")
	s.Preview().Replaces("other")
}

func TestRemovingWhatTheServerWouldFillInKeepsTheObject(t *testing.T) {
	s := harness.Kubernetes(t)
	s.Program(`
plain: {type: "kubernetes:core/v1:Secret", properties: {metadata: {name: plain, labels: {team: one}}, type: Opaque, stringData: {a: x}}}
other: {type: "kubernetes:core/v1:Secret", properties: {metadata: {name: other}, type: custom, stringData: {a: x}}}
job:
  type: kubernetes:batch/v1:Job
  properties:
    metadata: {annotations: {pulumi.com/skipAwait: "true"}}
    spec: {parallelism: 1, template: {spec: {dnsPolicy: ClusterFirst, restartPolicy: Never, containers: [{name: main, image: job}]}}}`)
	s.Up().Succeeds()

	s.Edit("type: Opaque, ", "", "team: one", "team: two", "parallelism: 1, ", "", "dnsPolicy: ClusterFirst, ", "")
	s.Keeps("plain", "job").Decides("plain", "same", "type")
	s.Preview().Leaves("plain", "job")

	s.Edit("type: custom, ", "")
	s.Preview().Replaces("other")
}

func TestAFixByHandStaysSecretAndStillRollsTheWorkloads(t *testing.T) {
	s := harness.Kubernetes(t)
	s.Program(`
named: {type: "kubernetes:core/v1:Secret", properties: {metadata: {name: named, labels: {team: one}}, stringData: {a: {"fn::secret": swordfish-1}}}}
auto:
  type: kubernetes:core/v1:ConfigMap
  # No controller runs here that would finish a deletion in the foreground.
  properties: {metadata: {annotations: {pulumi.com/deletionPropagationPolicy: background}}, data: {mode: first}}`)
	s.Up().Succeeds()
	s.WriteFile("fix.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: named}, stringData: {a: swordfish-2}}`)
	s.Kubectl("apply", "-f", "fix.yaml")
	s.Kubectl("patch", "configmap", path.Base(s.ID("auto")), "-p", `{"data": {"mode": "second"}}`)
	showsNoSecret := func() {
		t.Helper()
		state, err := json.Marshal(s.Export())
		require.NoError(t, err)
		assert.NotRegexp(t, "swordfish|c3dvcmRmaXNo", string(state))
	}

	s.Edit("swordfish-1", "swordfish-2", "mode: first", "mode: second")
	s.Preview().Updates("named").Replaces("auto")
	s.Up().Succeeds()
	showsNoSecret()

	// The provider's own update returns kubectl's annotation once more.
	s.Edit("team: one", "team: two")
	s.Updates("named")
	showsNoSecret()
}
