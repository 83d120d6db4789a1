package settings

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// PhaseVariable is how `holdfast preview` and `holdfast up` speak to the guard. It holds [Reporting], or the
// path of a file with the [Approvals]. It is not for users.
const (
	PhaseVariable = "HOLDFAST_PHASE"
	Reporting     = "report"
)

// A Phase is the part of `holdfast up` that a run is. The zero value is any other run.
type Phase struct {
	// Reporting is set for the preview, in which a refusal is only logged, and nothing may be changed.
	Reporting bool
	// Approved is set for the update, in which all else is protected.
	Approved Approvals
	// Previewed is the stack that they were given for, if its own resource is among them.
	Previewed tokens.QName
}

// Approvals holds the resources that a person has approved of: true for one that may be replaced or deleted,
// and false for one that may only be updated against a rule, or in a way that wipes data.
type Approvals map[resource.URN]bool

func readPhase(value string) (Phase, error) {
	if value == "" || value == Reporting {
		return Phase{Reporting: value == Reporting}, nil
	}
	var phase Phase
	data, err := os.ReadFile(value)
	if err == nil {
		err = json.Unmarshal(data, &phase.Approved)
	}
	if err != nil || phase.Approved == nil {
		return Phase{}, fmt.Errorf("%s is for `holdfast up` alone, and names no list of approvals; unset it", PhaseVariable)
	}
	for urn := range phase.Approved {
		if urn.IsValid() && urn.Type() == resource.RootStackType {
			phase.Previewed = urn.Stack()
		}
	}
	return phase, nil
}

// OldHalf is the key that approves of an object which an earlier run left to be deleted, and not of its successor.
func OldHalf(urn resource.URN, id string) resource.URN { return resource.URN(id+"\n") + urn }

// Add joins more approvals to these.
func (a Approvals) Add(more Approvals) {
	for urn, ends := range more {
		a[urn] = a[urn] || ends
	}
}
