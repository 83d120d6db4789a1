package policy

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
)

func TestADecisionReadsBackFromItsLine(t *testing.T) {
	d := Decision{Outcome: Keep, Property: `tags["a: \"b\""].c`, Why: "because: so."}
	assert.Equal(t, []Decision{d, d}, ParseDecisions("warning: "+d.String()+"\n"+d.String()+"\n"))
}

func TestUsersTextStaysTextInADecision(t *testing.T) {
	d := Decision{Outcome: Deny, Property: "size", Why: "a\x1b[2J\nholdfast <{%fg 1%}>b\u202e"}
	assert.Equal(t, `holdfast: deny size: a\x1b[2J\nholdfast <{\%fg 1%}>b\u202e`, d.String())
}

func TestAnInputThatIsPartOfTheIDIsIdentity(t *testing.T) {
	const id = "/subscriptions/1/resourceGroups/Shop/providers/x/sites/my%20site"
	for value, want := range map[string]bool{"shop": true, "/subscriptions/1": true, "my site": true, "sho": false, "": false, "/": false} {
		assert.Equal(t, want, partOfID(id, resource.NewProperty(value)), value)
	}
}
