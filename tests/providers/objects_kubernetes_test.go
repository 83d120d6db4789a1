//go:build wild

package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const claim = `{type: "kubernetes:core/v1:PersistentVolumeClaim", properties: {metadata: {name: data, namespace: shop, ` +
	`annotations: {pulumi.com/skipAwait: "true"}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`

// claimIn returns the claim's UID, with the time of its deletion once that has begun.
func claimIn(s *harness.Stack) string {
	return s.Kubectl("-n=shop", "get", "pvc/data", "-o=jsonpath={.metadata.uid}{.metadata.deletionTimestamp}").Stdout
}

func TestARenameOnKubernetesHandsOverTheFields(t *testing.T) {
	t.Parallel()
	s := harness.Kubernetes(t)
	s.Kubectl("create", "namespace", "shop").Succeeds()
	s.Program(`
old: {type: "kubernetes:core/v1:ConfigMap", properties: {metadata: {name: app, namespace: shop}, data: {mode: a, legacy: b}}}
old-claim: ` + claim + `}`)
	s.Up().Succeeds()
	s.Kubectl("-n=shop", "patch", "configmap/app", `-p={"data": {"byHand": "c"}}`).Succeeds()
	born := claimIn(s)

	s.Edit("old", "new", ", legacy: b", "")
	s.Up().Succeeds().Says("the very same object")
	assert.JSONEq(t, `{"mode": "a", "byHand": "c"}`, s.Kubectl("-n=shop", "get", "configmap/app", "-o=jsonpath={.data}").Stdout)
	assert.Equal(t, born, claimIn(s))

	s.Edit("mode: a", "mode: d")
	s.With(hatch).Up().Succeeds()
	assert.Equal(t, "d", s.Kubectl("-n=shop", "get", "configmap/app", "-o=jsonpath={.data.mode}").Stdout)
}

func TestANamespaceKeepsAClaimThatAnotherProviderManages(t *testing.T) {
	t.Parallel()
	s := harness.Kubernetes(t)
	s.Kubectl("create", "namespace", "shop").Succeeds()
	s.Rules(`rules: [{resource: "**::data", then: protect}]`)
	stays := `
second: {type: "pulumi:providers:kubernetes", properties: {suppressDeprecationWarnings: true}}
data: ` + claim + `, options: {provider: "${second}"}}`
	s.Program(stays + `
shop: {type: "kubernetes:core/v1:Namespace", properties: {metadata: {name: shop}}}`)
	s.Up().Succeeds()
	born := claimIn(s)

	s.Program(stays)
	s.Up().Fails().Says("would also delete data (PersistentVolumeClaim, which nobody has named)")
	s.Run(s.Exec(harness.Holdfast(t), "up", "--yes", "--allow", "**::shop")).Fails().Says("data")
	assert.Equal(t, born, claimIn(s))
	// The deletion itself would wait for a controller, and none is running.
	s.Run(s.Exec(harness.Holdfast(t), "preview", "--allow", "**::shop", "--allow", "**::data")).Succeeds()
}

func TestAReleaseKeepsItsClaim(t *testing.T) {
	t.Parallel()
	s := harness.Kubernetes(t)
	s.Kubectl("create", "namespace", "shop").Succeeds()
	s.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	s.WriteFile("chart/templates/all.yaml", `
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {mode: "{{ .Values.mode }}"}
{{ if .Values.persistence }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{ end }}`)
	s.Rules(`rules: [{resource: "**::app", then: protect}]`)
	s.Program(`app: {type: "kubernetes:helm.sh/v3:Release", properties: {name: app, namespace: shop, chart: ./chart, skipAwait: true, ` +
		`values: {persistence: true, mode: {fn::secret: first}}}}`)
	s.Up().Succeeds()
	born := claimIn(s)
	s.Edit("first", "second")
	s.Up().Succeeds().NeverSays("holdfast:")

	s.Edit("persistence: true", "persistence: false")
	s.Edit("second", "data") // The claim's name is now a secret.
	s.Preview().Fails().Says("the PersistentVolumeClaim [secret]")
	s.Edit("fn::secret: data", "fn::secret: second")
	s.Run(s.Exec(harness.Holdfast(t), "up", "--yes")).Fails().Says("1 to destroy", "wipe", "Helm would delete the PersistentVolumeClaim data")
	stopped := s.Up().Fails().Says("Helm would delete the PersistentVolumeClaim data")
	s.Kubectl("-n=shop", "annotate", "pvc/data", remedy(t, stopped, "to keep it, annotate the object with")).Succeeds()
	s.Up().Succeeds()
	assert.Equal(t, born, claimIn(s))

	s.Edit("persistence: false", "persistence: true")
	s.Up().Succeeds()
	s.Kubectl("-n=shop", "annotate", "pvc/data", "helm.sh/resource-policy-").Succeeds()
	s.Edit("persistence: true", "persistence: false")
	s.Edit("second", "data") // The claim's name is now a secret.
	s.Preview().Fails().Says("the PersistentVolumeClaim [secret]")
	s.Edit("fn::secret: data", "fn::secret: second")
	s.Run(s.Exec(harness.Holdfast(t), "up", "--yes", "--allow", "**::app#values")).Succeeds()
	assert.NotEqual(t, born, claimIn(s))
}

func TestTheChildOfARenamedConfigGroupIsOfferedNoAlias(t *testing.T) {
	t.Parallel()
	s := harness.Kubernetes(t).Through()
	s.Kubectl("create", "namespace", "shop").Succeeds()
	s.Program(`old: {type: "kubernetes:yaml/v2:ConfigGroup", properties: {skipAwait: true, objs: [{apiVersion: v1, kind: PersistentVolumeClaim, ` +
		`metadata: {name: data, namespace: shop}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`)
	holdfast := func(args ...string) harness.Result { return s.Run(s.Exec(harness.Holdfast(t), args...)) }
	holdfast("init", "--yes").Succeeds()
	holdfast("up", "--yes").Succeeds()
	born := claimIn(s)

	s.Edit("old:", "new:")
	stopped := holdfast("preview").Fails().NeverSays("give the new one")
	s.Run(s.Exec("sh", "-c", "holdfast up --yes "+remedy(t, stopped, "in this stack alone"))).Succeeds()
	assert.Equal(t, born, claimIn(s))
}

func TestAChartWithAnUnknownValueKeepsItsClaim(t *testing.T) {
	t.Parallel()
	s := harness.Kubernetes(t).Through()
	s.Kubectl("create", "namespace", "shop").Succeeds()
	s.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	fake.Install(t, s, "fixture")
	s.WriteFile("chart/templates/claim.yaml", `{{ if ne .Values.mode "us-central1" }}{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, `+
		`spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}{{ end }}`)
	s.Program(`app: {type: "kubernetes:helm.sh/v4:Chart", properties: {namespace: shop, chart: ./chart, skipAwait: true, values: {mode: first}}}`)
	holdfast := func(args ...string) harness.Result { return s.Run(s.Exec(harness.Holdfast(t), args...)) }
	holdfast("init", "--yes").Succeeds()
	holdfast("up", "--yes").Succeeds()
	born := claimIn(s)

	s.Edit("first}}}", `"${source.id}"}}}`+"\n  source: {type: \"fixture:Host\"}")
	holdfast("up", "--yes").Succeeds().Says("the preview does not reach it").NeverSays("--allow")

	// Here the value, once it is known, does drop the claim.
	s.Edit("${source.id}", "${later.region}", "  source:", "  later: {type: \"fixture:Host\"}\n  source:")
	holdfast("up", "--yes").Fails()
	holdfast("preview").Fails().Says("--allow")
	assert.Equal(t, born, claimIn(s))
}
