//go:build wild

package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestABareHatchOnAWS(t *testing.T) {
	s := harness.AWS(t, "aws_ssm_parameter", "aws_security_group", "aws_cloudwatch_log_group")
	s.Program(`
image: {type: "aws:index:SsmParameter", properties: {name: image, type: String, value: ami-12c6146b, dataType: text}}
group: {type: "aws:index:SecurityGroup", properties: {name: web, description: first}}
logs: {type: "aws:index:CloudwatchLogGroup", properties: {name: app, logGroupClass: STANDARD}}`)
	s.Up().Succeeds()
	s = s.With(hatch)

	s.Edit("dataType: text", `dataType: "aws:ec2:image"`)
	s.Updates("image").Decides("image", "update", "dataType")
	assert.Equal(t, "aws:ec2:image", s.Output("image", "dataType"))

	s.Edit("name: image", "name: other")
	s.Preview().Fails().Says("another object")

	s.Edit("name: other", "name: image", "first", "second")
	s.Preview().Fails().Says("description", "never")

	// Nothing is declared of this one, and the provider's Update does not send it.
	s.Edit("second", "first", "STANDARD", "INFREQUENT_ACCESS")
	s.FailsToUpdate("logs").Says("logGroupClass")
	assert.NotEqual(t, "INFREQUENT_ACCESS", s.Output("logs", "logGroupClass"))
}

func TestAFilterMovesToAnotherLogGroup(t *testing.T) {
	s := harness.AWS(t, "aws_cloudwatch_log_group", "aws_cloudwatch_log_metric_filter")
	s.Program(`
one: {type: "aws:index:CloudwatchLogGroup", properties: {name: one}}
two: {type: "aws:index:CloudwatchLogGroup", properties: {name: two}}
filter:
  type: aws:index:CloudwatchLogMetricFilter
  properties: {name: errors, logGroupName: "${one.name}", pattern: ERROR, metricTransformation: {name: e, namespace: app, value: "1"}}`)
	s.Up().Succeeds()

	// Its ID is its name, whichever group it is in.
	s.Edit("${one.name}", "${two.name}")
	s.Up().Succeeds().NeverSays("not deleting")
	assert.Equal(t, "two", s.Output("filter", "logGroupName"))
}
