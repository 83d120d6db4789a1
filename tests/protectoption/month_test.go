//go:build wild

package protectoption

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// inBackground spares a deletion the wait for a garbage collector, which the test's cluster lacks.
const inBackground = `{annotations: {pulumi.com/deletionPropagationPolicy: background}}`

const shop = `orders: {type: "postgresql:index:Database", properties: {name: orders}}
  password: {type: "random:index:Password", properties: {length: 16}}
  app: {type: "postgresql:index:Role", properties: {name: app, password: "${password.result}"}}
  grant: {type: "postgresql:index:Grant", properties: {database: "${orders.name}", role: "${app.name}", objectType: database, privileges: [CONNECT]}}
  uploads:
    type: kubernetes:core/v1:PersistentVolumeClaim
    properties: {metadata: {name: uploads, annotations: {pulumi.com/skipAwait: "true"}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    options: {version: 4.24.0}
  settings: {type: "kubernetes:core/v1:ConfigMap", properties: {metadata: ` + inBackground + `, data: {mode: calm}}, options: {version: 4.24.0}}
  login: {type: "kubernetes:core/v1:Secret", properties: {metadata: ` + inBackground + `, stringData: {token: first}}, options: {version: 4.24.0}}
  migrate:
    type: kubernetes:batch/v1:Job
    properties: {metadata: {annotations: {pulumi.com/skipAwait: "true"}}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: m, image: "shop:1"}]}}}}
    options: {version: 4.24.0}
  # more`

// TestAMonthOfOneTeam has one init, and no approval and no rule of the team's own.
func TestAMonthOfOneTeam(t *testing.T) {
	cluster := harness.Kubernetes(t)
	s := harness.PostgreSQL(t).Through()
	s.Setenv(slices.Concat(cluster.Environ(), s.Environ())...)
	holdfast := func(args ...string) { s.Run(s.Exec(harness.Holdfast(t), args...)).Succeeds() }
	addPackage := func(name string) {
		s.WriteFile("sdks/"+name+".yaml", harness.Terraform(t, name).ReadFile("sdks/"+name+".yaml"))
	}
	release := func(edits ...string) {
		t.Helper()
		s.Edit(edits...)
		holdfast("up", "--yes")
		before := s.Export().Resources
		s.Pulumi("destroy", "--yes").Fails().Says("because it is protected")
		require.Equal(t, before, s.Export().Resources, "after %s", strconv.Quote(edits[1]))
	}
	holdfast("init", "--yes")

	addPackage("random")
	s.Install("kubernetes", "4.24.0", harness.KubernetesPlugin(t))
	release("  {}", "  "+shop)
	s.SQL("orders", "create table orders as select 42 as id")
	claim := s.Output("uploads", "metadata.uid")

	job := s.ID("migrate")
	release("shop:1", "shop:2")
	assert.NotEqual(t, job, s.ID("migrate"))
	release("calm", "busy")
	release("token: first", "token: second")
	release("[CONNECT]", "[CONNECT, TEMPORARY]")
	release("shop:2", "shop:3", "  login:", "  # login:")

	s.Install("kubernetes", harness.KubernetesVersion, harness.KubernetesPlugin(t))
	release("4.24.0", harness.KubernetesVersion)
	release("# more", `reports: {type: "postgresql:index:Database", properties: {name: reports}}`+"\n  # more")
	assert.True(t, s.Resource("reports").Protect)
	addPackage("tls")
	release("# more", `key: {type: "tls:index:PrivateKey", properties: {algorithm: ED25519}}`)

	// What does lose data still needs a name, though Kubernetes fails the dry run of this replacement.
	s.Edit("accessModes: [ReadWriteOnce]", "accessModes: [ReadWriteMany]")
	blocked := s.Run(s.Exec(harness.Holdfast(t), "up", "--yes")).Says("--allow '**::uploads")
	assert.Equal(t, 2, blocked.Code)

	assert.Equal(t, "42", s.SQL("orders", "select id from orders"))
	assert.Equal(t, claim, s.Kubectl("get", "pvc/uploads", "-o=jsonpath={.metadata.uid}").Succeeds().Stdout)
}
