// Package protocol holds all that passes between the command and the guard: a [Request] one way, and an [Event] back.
package protocol

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
)

// Version rises whenever a guard that ignored part of a request could do harm.
const Version = 4

const VersionHeader = "holdfast-guard"

// DeclarationsHeader asks GetPluginInfo for the declarations that the provider was built with, and has them in the answer.
const DeclarationsHeader = "holdfast-declarations-bin"

// Variable holds the path of a request. It is not for users.
const Variable = "HOLDFAST_REQUEST"

type Phase string

// The phases. A plain `pulumi` has none.
const (
	// Preview is the run in which a refusal is only reported, and nothing may be changed.
	Preview Phase = "preview"
	// Update is the run in which all is protected that has no approval.
	Update Phase = "update"
)

type Request struct {
	Version       int
	Phase         Phase
	Allow, Exempt []string
	RulesChecksum string
	// Renames has the old URN of each resource that is to get an alias, by its new URN or its new name.
	Renames     map[string][]resource.URN
	ShowsValues bool

	// Approved is what may go, and Reported has the decisions that the report has shown.
	Approved loss.Approvals
	Reported map[resource.URN][]string
	// OutOfReach has the protected resources that a narrowed run leaves in the stack, though no program registers them.
	OutOfReach map[resource.URN]bool
}

// WriteFile writes the request into a folder of the command's own, and returns the variable and the flag for Pulumi.
func (r Request) WriteFile(dir string) (variable, flag string, err error) {
	r.Version = Version
	data, err := json.Marshal(r)
	if err != nil {
		return "", "", err
	}
	path := filepath.Join(dir, string(r.Phase)+".json")
	return Variable + "=" + path, Flag(path), os.WriteFile(path, data, 0o600)
}

// Flag returns the argument that ties the request at path to one Pulumi process. The variable alone would also reach
// a Pulumi that a recipe or a program starts.
func Flag(path string) string {
	return "--exec-agent=" + filepath.Base(filepath.Dir(path))
}

func Receive(path string) (Request, error) {
	var r Request
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	switch {
	case err != nil:
		return Request{}, fmt.Errorf("%s is for the holdfast command alone, and names no request of its; unset it", Variable)
	case r.Version != Version:
		return Request{}, Mismatch("this plugin", r.Version > Version)
	case r.Phase == Update && r.Approved == nil:
		r.Approved = loss.Approvals{}
	}
	return r, nil
}

func Mismatch(plugin string, guardIsOlder bool) error {
	if guardIsOlder {
		return fmt.Errorf("the guard in %s is older than the holdfast command, and would not obey it; upgrade the plugin", plugin)
	}
	return fmt.Errorf("the guard in %s is newer than the holdfast command, and cannot follow it; upgrade the command", plugin)
}

const eventPrefix = "holdfast-event/"

// eventVersion rises whenever a command that ignored part of an event could do harm.
const eventVersion = 2

// An Event is what the guard has decided about one resource. It travels as a diagnostic of that resource, which is the
// one way into a preview that somebody else runs.
type Event struct {
	Version       int
	Messages      []explain.Message
	Secrets       []string
	UnknownInputs bool
}

// Encode returns the text of the diagnostic. It is base64 because the engine rewrites a message wherever it meets a
// colour directive or the value of a secret.
func (e Event) Encode() string {
	e.Version = eventVersion
	data, _ := json.Marshal(e) // It holds only texts, numbers and booleans.
	return eventPrefix + base64.StdEncoding.EncodeToString(data)
}

func DecodeEventOrNil(message string) (*Event, error) {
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
