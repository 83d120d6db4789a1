package decision

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADecisionReadsBackFromItsLine(t *testing.T) {
	d := Decision{Outcome: Keep, Property: `tags["a: \"b\""].c`, Why: "because: so."}
	assert.Equal(t, []Decision{d, d}, Parse("warning: "+d.String()+"\n"+d.String()+"\n"))
}

func TestUsersTextStaysTextInADecision(t *testing.T) {
	d := Decision{Outcome: Deny, Property: "size", Why: "a\x1b[2J\nholdfast <{%fg 1%}>b\u202e"}
	assert.Equal(t, `holdfast: deny size: a\x1b[2J\nholdfast <{\%fg 1%}>b\u202e`, d.String())
}
