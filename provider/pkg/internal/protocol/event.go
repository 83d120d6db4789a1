package protocol

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
)

const eventPrefix = "holdfast-event/"

// eventVersion rises whenever a command that ignored part of an event could do harm.
const eventVersion = 2

// An Event is what the guard has decided about one resource. It travels as a diagnostic of that resource, which is the
// one way into a preview that somebody else runs.
type Event struct {
	Version  int
	Messages []decision.Message
	// Secrets are the inputs that hold a secret by the provider's schema.
	Secrets []string
}

// Encode returns the text of the diagnostic. It is base64 because the engine rewrites a message wherever it meets a
// colour directive or the value of a secret.
func (e Event) Encode() string {
	e.Version = eventVersion
	data, _ := json.Marshal(e) // It holds only texts, numbers and booleans.
	return eventPrefix + base64.StdEncoding.EncodeToString(data)
}

// Decode returns the event in a diagnostic without colours, or nil if it is none.
func Decode(message string) (*Event, error) {
	encoded, ok := strings.CutPrefix(strings.TrimSpace(message), eventPrefix)
	if !ok {
		return nil, nil
	}
	var e Event
	data, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil || json.Unmarshal(data, &e) != nil:
		return nil, errors.New("a decision of the guard in it is damaged")
	case e.Version != eventVersion:
		return nil, Mismatch("one of its providers", e.Version < eventVersion)
	}
	return &e, nil
}
