package explain

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

func TestARefusalOfNoOnePropertyNamesTheResource(t *testing.T) {
	d := Decision{Outcome: rules.Deny, Property: "__meta", Why: "so."}
	assert.Equal(t, "holdfast: deny (resource): so.", d.String())
}

func TestUsersTextStaysTextInADecision(t *testing.T) {
	d := Decision{Outcome: rules.Deny, Property: "size", Why: "a\x1b[2J\nholdfast <{%fg 1%}>b\u202e"}
	assert.Equal(t, `holdfast: deny size: a\x1b[2J\nholdfast <\x7b%fg 1%}>b\u202e`, d.String())
}
