//go:build wild

package providers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/archive"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const defaultRules = `rules: [{resource: "holdfast:data", then: protect}, {resource: "holdfast:routine", then: allow}]`

func inShop(t *testing.T) *harness.Stack {
	s := harness.Kubernetes(t)
	s.Kubectl("create", "namespace", "shop").Succeeds()
	s.Rules(defaultRules)
	return s
}

func TestAClaimIsNotLostWithItsOwner(t *testing.T) {
	t.Parallel()
	s := inShop(t)
	s.Program(`data: ` + claim + `}
owner: {type: "kubernetes:core/v1:ConfigMap", properties: {metadata: {name: owner, namespace: shop}}}
other: {type: "kubernetes:core/v1:ConfigMap", properties: {metadata: {name: other, namespace: shop, annotations: {pulumi.com/deletionPropagationPolicy: background}}}}`)
	s.Up().Succeeds()
	s.Kubectl("-n=shop", "patch", "pvc/data", fmt.Sprintf(`-p={"metadata": {"ownerReferences": [
		{"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "0"},
		{"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": %q}]}}`, s.Output("owner", "metadata.uid"))).Succeeds()
	s.Refresh().Succeeds()

	s.Program(`data: ` + claim + `}`)
	up(t, s).Fails().Says("--allow '**::data'", "it follows owner").NeverSays("follows other")
	s.Up().Fails().Says("would also delete data")
	s.Kubectl("-n=shop", "get", "configmap/owner").Succeeds()
}

func TestAnotherWritersKeysAreKept(t *testing.T) {
	t.Parallel()
	for kind, field := range map[string]string{"Secret": "stringData", "ConfigMap": "data"} {
		s := inShop(t)
		s.Program(`login: {type: "kubernetes:core/v1:` + kind + `", properties: {metadata: {name: login, namespace: shop, ` +
			`annotations: {pulumi.com/deletionPropagationPolicy: background}}, ` + field + `: {hook: one, old: a}}}`)
		s.Up().Succeeds()
		get := func(path string) string {
			return s.Kubectl("-n=shop", "get", kind+"/login", "-o=jsonpath={"+path+"}").Stdout
		}
		born := get(".metadata.uid")
		s.Edit("one", "two")
		up(t, s).Succeeds()
		assert.NotEqual(t, born, get(".metadata.uid"), "with only the program's keys, it is replaced as ever")

		s.Kubectl("-n=shop", "patch", kind+"/login", "--field-manager=server", `-p={"`+field+`": {"signing": "only-copy"}}`).Succeeds()
		was := get(".data.hook")
		s.Edit("two, old: a", "three")
		up(t, s).Succeeds().Says("another writer")
		assert.NotEmpty(t, get(".data.signing"))
		assert.NotEqual(t, was, get(".data.hook"))
		assert.Empty(t, get(".data.old"))

		s.Edit("name: login", "name: renamed")
		up(t, s).Fails().Says("another writer", "--allow '**::login'")
		assert.NotEmpty(t, get(".data.signing"))
		up(t, s, "--allow", "**::login").Succeeds()
	}
}

func TestAChartIsRenderedAsTheUpgradeWill(t *testing.T) {
	t.Parallel()
	const pvc = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, annotations: { %s }}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`
	for name, template := range map[string]string{
		"a hook":                 fmt.Sprintf(pvc, `{{ if .Values.next }}helm.sh/hook: pre-install{{ end }}`),
		"a hook of each upgrade": fmt.Sprintf(pvc, `helm.sh/hook: "pre-install,pre-upgrade"`),
		"only at install":        "{{ if .Release.IsInstall }}" + fmt.Sprintf(pvc, "") + "{{ end }}",
	} {
		t.Run(name, func(t *testing.T) {
			s := inShop(t)
			s.Setenv("HELM_CACHE_HOME=" + t.TempDir())
			s.WriteFile("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
			s.WriteFile("app/charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
			s.WriteFile("app/charts/db/templates/claim.yaml", template)
			packed, err := archive.TGZ(s.Dir+"/app", "app", false)
			require.NoError(t, err)
			repository := httptest.NewServer(http.FileServer(http.Dir(s.Dir + "/repository")))
			defer repository.Close()
			s.WriteFile("repository/app-1.0.0.tgz", string(packed))
			s.WriteFile("repository/index.yaml", `{apiVersion: v1, entries: {app: [{apiVersion: v2, name: app, version: 1.0.0, urls: [app-1.0.0.tgz]}]}}`)
			s.Program(`app: {type: "kubernetes:helm.sh/v3:Release", properties: {name: app, namespace: shop, chart: app, skipAwait: true, ` +
				`repositoryOpts: {repo: "` + repository.URL + `"}, values: {db: {next: false}}}}`)
			s.Up().Succeeds()
			born := claimIn(s)

			s.Edit("next: false", "next: true")
			up(t, s).Fails().Says("Helm would delete the PersistentVolumeClaim data")
			assert.Equal(t, born, claimIn(s))
		})
	}
}

func TestAShorterRetentionNeedsAName(t *testing.T) {
	t.Parallel()
	s := harness.AWS(t, "aws_cloudwatch_log_group")
	s.Rules(defaultRules)
	s.Program(`audit: {type: "aws:index:CloudwatchLogGroup", properties: {retentionInDays: 90}}`)
	s.Up().Succeeds()
	s.Edit("90", "365")
	up(t, s).Succeeds().Says("nothing to destroy")

	boto(t, s, "logs", "c.put_retention_policy(logGroupName='"+s.ID("audit")+"', retentionInDays=3653)")
	s.Edit("365", "400")
	up(t, s).Fails().Says("wipe", "older")
	boto(t, s, "logs", "c.put_retention_policy(logGroupName='"+s.ID("audit")+"', retentionInDays=365)")

	s.Edit("400", "30")
	s.Up().Fails().Says("wipes data (")
	up(t, s).Fails().Says("wipe", "--allow '**::audit'")
	s.Rules(`rules: [{resource: "**::audit", then: backup, run: [sh, -c, 'echo $HOLDFAST_PROPERTY $HOLDFAST_OLD $HOLDFAST_NEW']}]`)
	s.Up().Fails().Says("needs a backup first")
	up(t, s, "--allow", "**::audit").Succeeds()
	assert.Equal(t, "retentionInDays 365 30", placeOf(t, s, "audit"))
}

func TestAnUnknownRetentionIsJudgedInTheUpdate(t *testing.T) {
	t.Parallel()
	s := harness.AWS(t, "aws_sqs_queue")
	s.Rules(defaultRules)
	// A queue that is yet to be made has this value, 300, only in the update.
	const unknown = `"${next.kmsDataKeyReusePeriodSeconds}"`
	const queues = `short: {type: "aws:index:SqsQueue", properties: {messageRetentionSeconds: 120}}
long: {type: "aws:index:SqsQueue", properties: {messageRetentionSeconds: 600}, options: {dependsOn: ["${short}"]}}`
	s.Program(queues)
	s.Up().Succeeds()

	s.Program(queues + "\nnext: {type: 'aws:index:SqsQueue'}")
	s.Edit("120", unknown, "600", unknown)
	up(t, s).Fails().Says("nothing to destroy", "messageRetentionSeconds is not known yet", "wipes data (")
	assert.Equal(t, []any{300.0, 600.0}, []any{s.Output("short", "messageRetentionSeconds"), s.Output("long", "messageRetentionSeconds")})
	up(t, s).Fails().Says("--allow '**::long'")
}

func TestAnIgnoredValueIsNotSentAgain(t *testing.T) {
	t.Parallel()
	s := harness.AWS(t, "aws_ssm_parameter")
	s.Program(`key: {type: "aws:index:SsmParameter", properties: {name: /key, type: SecureString, value: fill-me-in, description: one}, ` +
		`options: {ignoreChanges: [value]}}`)
	s.Rules(defaultRules)
	s.Up().Succeeds()
	boto(t, s, "ssm", "c.put_parameter(Name='/key', Value='the-real-key', Type='SecureString', Overwrite=True)")

	s.Edit("one", "two")
	s.Up("--diff").Succeeds().NeverSays("the-real-key")
	assert.Equal(t, "the-real-key\n", boto(t, s, "ssm", "print(c.get_parameter(Name='/key', WithDecryption=True)['Parameter']['Value'])"))
	assert.Equal(t, "two", s.Output("key", "description"))
	s.Pulumi("stack", "export").Succeeds().NeverSays("the-real-key")
	s.Leaves("key")
}

// boto runs Python, in which c is the client of a service.
func boto(t *testing.T, s *harness.Stack, service, code string) string {
	t.Helper()
	python := harness.Root(".cache", "wild", "moto", "bin", "python")
	return s.Run(s.Exec(python, "-c", "import boto3; c = boto3.client('"+service+"', 'us-east-1'); "+code)).Succeeds().Stdout
}

func TestAnAutoscaledStatefulSetAsksNothing(t *testing.T) {
	t.Parallel()
	s := inShop(t)
	s.Program(`db: {type: "kubernetes:apps/v1:StatefulSet", properties: {metadata: {name: db, namespace: shop, annotations: {pulumi.com/skipAwait: "true"}}, ` +
		`spec: {replicas: 3, serviceName: db, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, selector: {matchLabels: {a: b}}, ` +
		`template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: one}]}}, volumeClaimTemplates: [{metadata: {name: data}, ` +
		`spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}, options: {ignoreChanges: [spec.replicas]}}`)
	s.Up().Succeeds()
	s.Kubectl("-n=shop", "scale", "statefulset/db", "--replicas=6").Succeeds()
	for _, images := range [][]string{{"one", "two"}, {"two", "three"}} {
		s.Edit("image: "+images[0], "image: "+images[1])
		up(t, s).Succeeds()
	}
	assert.Equal(t, "6", s.Kubectl("-n=shop", "get", "statefulset/db", "-o=jsonpath={.spec.replicas}").Stdout)
}

func TestAPatchesKeyOutlastsAnEditOfItsSecret(t *testing.T) {
	t.Parallel()
	s := inShop(t)
	s.Program(`login: {type: "kubernetes:core/v1:Secret", properties: {metadata: {name: login, namespace: shop}, stringData: {hook: one}}}
more: {type: "kubernetes:core/v1:SecretPatch", properties: {metadata: {name: login, namespace: shop}, stringData: {signing: key}}, options: {dependsOn: ["${login}"]}}`)
	s.Up().Succeeds()
	s.Edit("one", "two")
	s.Preview().Updates("login")
}
