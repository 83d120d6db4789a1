package protocol

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

func TestARequestArrivesAsItWasSent(t *testing.T) {
	sent := Request{Version: Version, Phase: Update, Allow: []string{"**::a"}, Approved: loss.Approvals{}}
	variable, flag, err := sent.WriteFile(t.TempDir())
	require.NoError(t, err)
	path := strings.TrimPrefix(variable, Variable+"=")
	assert.Equal(t, Flag(path), flag)
	received, err := Receive(path)
	require.NoError(t, err)
	assert.Equal(t, sent, received)
}

func TestAGuardStopsAtARequestThatItCannotFollow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "request")
	for text, says := range map[string]string{`{"Version": 99}`: "upgrade the plugin", `{"Version": 2}`: "upgrade the command", `{`: "unset it"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := Receive(path)
		assert.ErrorContains(t, err, says)
	}
}

func TestAnEventArrivesAsItWasSent(t *testing.T) {
	sent := Event{Version: eventVersion, Messages: []explain.Message{{
		Decision: explain.Decision{Property: `tags["<{%reset%}>"]`, Outcome: rules.Deny, Why: "a\nb", Warn: true},
		Remedies: []explain.Remedy{{Effect: "to go on", Setting: "A='b'", Variable: "A", Selectors: []string{"b"}}},
	}}}
	received, err := DecodeEventOrNil(sent.Encode() + "\n")
	require.NoError(t, err)
	assert.Equal(t, &sent, received)

	received, err = DecodeEventOrNil("holdfast: deny size: a sentence is no event")
	assert.Nil(t, received)
	assert.NoError(t, err)
	_, err = DecodeEventOrNil(sent.Encode()[:30] + "[secret]")
	assert.ErrorContains(t, err, "damaged")
}
