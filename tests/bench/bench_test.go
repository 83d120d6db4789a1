package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// Each benchmark runs once whatever b.N is. A wrong result fails it, and a slow one does not.

// eachStack runs a benchmark on both backends, at each size.
func eachStack(b *testing.B, sizes []int, run func(b *testing.B, size int)) {
	for name, backend := range map[string]string{"file": "", "service": "service"} {
		for _, size := range sizes {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.Setenv("TEST_BACKEND", backend)
				run(b, size)
			})
		}
	}
}

func unchanged(size int) string { return fmt.Sprintf(" %d unchanged", size+1) } // The stack itself is one of them.

func plainPreview(s *harness.Stack, size int) *contender {
	return &contender{Stack: s, command: "pulumi preview --expect-no-changes", says: unchanged(size)}
}

func BenchmarkCommands(b *testing.B) {
	eachStack(b, []int{30, 300, 3000}, func(b *testing.B, size int) {
		bare := randomStrings(b, size)
		if size > 1000 { // Pulumi would write the whole state after each step, and that would hide all else.
			bare.Setenv("PULUMI_SKIP_CHECKPOINTS=true")
		}
		guarded := afterInit(b, bare)
		guarded.Rules("rules: [{resource: " + randomString + ", then: protect}]")
		guarded.Up().Succeeds() // As a team would, which stores the protection in the state.

		const allow = " --allow " + randomString
		for _, job := range []struct {
			name, plain, ours, says string
			removed                 int
		}{
			{"plain-preview", "pulumi preview", "pulumi preview", unchanged(size), 0},
			{"preview", "pulumi preview", "holdfast preview", unchanged(size), 0},
			{"up", "pulumi up --yes", "holdfast up --yes", unchanged(size), 0},
			{"delete", "pulumi up --yes", "holdfast up --yes" + allow, fmt.Sprintf(" %d deleted", size/10), size / 10},
			{"destroy", "pulumi destroy --yes", "holdfast destroy --yes" + allow, fmt.Sprintf(" %d deleted", size+1), size},
		} {
			b.Run(job.name, func(b *testing.B) {
				race(b, size,
					&contender{Stack: bare.For(b), command: job.plain, says: job.says, removed: job.removed},
					&contender{Stack: guarded.For(b), command: job.ours, says: job.says, removed: job.removed})
			})
		}
	})
}

func BenchmarkKubernetes(b *testing.B) {
	eachStack(b, []int{24, 300, 3000}, func(b *testing.B, size int) {
		const entry = `copy%d: {type: "kubernetes:core/v1:PersistentVolumeClaim", properties: {metadata: {name: claim, ` +
			`annotations: {pulumi.com/skipAwait: "true"}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}` + "\n"
		s := copies(harness.Kubernetes(b).Through(), entry, size)
		race(b, size, plainPreview(s, size), plainPreview(afterInit(b, s), size))
	})
}

// BenchmarkOwnPlugin sets Holdfast's OpenStack plugin, after `holdfast init`, against the stock one without.
func BenchmarkOwnPlugin(b *testing.B) {
	eachStack(b, []int{30, 300, 1000, 3000}, func(b *testing.B, size int) {
		stock := openStack(b, harness.Stock(b), harness.OpenStackVersion)(size)
		race(b, size, plainPreview(stock, size), plainPreview(afterInit(b, ownPlugin(b)(size)), size))
	})
}

const randomString = "random:index:String"

func randomStrings(b *testing.B, size int) *harness.Stack {
	return copies(harness.Terraform(b, "random").Through(), `copy%d: {type: "`+randomString+`", properties: {length: 8}}`+"\n", size)
}

// copies deploys one resource, and then has both the program and the state repeat it.
func copies(s *harness.Stack, entry string, size int) *harness.Stack {
	s.Program(fmt.Sprintf(entry, 0))
	s.Up().Succeeds()
	var program strings.Builder
	multiply(s, size, func(i int, _ *apitype.ResourceV3) { fmt.Fprintf(&program, entry, i) })
	s.Program(program.String())
	return s
}
