//go:build wild

package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestABareHatchOnGoogle(t *testing.T) {
	s := harness.Google(t, "google_pubsub_topic", "google_pubsub_subscription")
	s.Program(`
news: {type: "google:index:PubsubTopic", properties: {name: news}}
reader: {type: "google:index:PubsubSubscription", properties: {name: reader, topic: "${news.id}", filter: first}}`)
	s.Up().Succeeds()

	s.Edit("{name: news}", "{name: news, project: elsewhere}")
	s.With(hatch).Preview().Fails().Says("project")

	// The provider's Update does not send a filter.
	s.Edit(", project: elsewhere", "", "first", "second")
	s.With(hatch).FailsToUpdate("reader").Says("filter")
	assert.Equal(t, "first", s.Output("reader", "filter"))
	s.Preview().Replaces("reader").Leaves("news")
}
