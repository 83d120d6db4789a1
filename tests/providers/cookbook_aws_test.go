//go:build wild

package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
	"github.com/holdfast-iac/holdfast/tests/internal/page"
)

func TestCookbookOnAWS(t *testing.T) {
	blocks := page.BlocksOf(t, page.Section(t, "cookbook.md", "A recipe on AWS"))
	s := harness.AWS(t, "aws_instance")
	// moto's Python has boto3.
	s.Setenv("PATH=" + harness.Root(".cache", "wild", "moto", "bin") + ":" + s.EnvVars()["PATH"])
	s.WriteFile("Pulumi.yaml", blocks.Program())
	s.Up().Succeeds()
	s.Edit(blocks.Diff())
	s.Preview().Replaces("web")

	s.Rules(blocks.Next("yaml"))
	s.WriteFile("set_ebs_optimized.py", blocks.Next("python"))
	s.Updates("web").Decides("web", "update", "ebsOptimized")

	s.Through().Refresh().Succeeds()
	assert.Equal(t, true, s.Output("web", "ebsOptimized"))
	assert.Equal(t, "running", s.Output("web", "instanceState"))
	s.Through().Preview().Leaves("web")
}

func TestCookbookBackupOnAWS(t *testing.T) {
	t.Parallel()
	s := harness.AWS(t, "aws_ebs_volume")
	s.Setenv("PATH=" + harness.Root(".cache", "wild", "moto", "bin") + ":" + s.Getenv("PATH"))
	backup := restoresAVolume(t, s, "A backup on AWS", "snapshot.py", "python", `disk: {type: "aws:index:EbsVolume", properties: {availabilityZone: us-east-1a, size: 1}}`)
	s.Refresh().Succeeds()
	assert.Equal(t, backup, s.Output("disk", "snapshotId"))
}
