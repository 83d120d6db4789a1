package guard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/engine"
)

// A holder is a resource that the program still has, and the object that it stands for.
type holder struct {
	URN resource.URN
	ID  string
	// Object is nil once the resource is to be replaced.
	Object *decide.Object `json:",omitempty"`
	// Created is set if this run created it.
	Created bool `json:",omitempty"`
}

// holders knows them for all the plugins of a run.
type holders struct {
	journal func() (*engine.Journal, error)
	// states has what this plugin's own Creates returned, by URN, as encoded ReadRequests.
	states sync.Map

	// The journal is read only once something is deleted.
	mu       sync.Mutex
	byURN    map[resource.URN]holder
	byID     map[[2]string][]resource.URN
	replaced map[resource.URN]bool
}

func (h *holders) note(one holder) error {
	journal, err := h.journal()
	if err == nil {
		line, _ := json.Marshal(one) // It holds only texts and numbers.
		err = journal.Add(line)
	}
	if err != nil {
		return stop(fmt.Errorf("cannot keep the run's notes in the temporary folder, and a new object could be deleted without them: %w", err))
	}
	return nil
}

// of returns the holders of an ID, and whether the guard has let the resource be replaced in this run.
func (h *holders) of(urn resource.URN, id string) (found []holder, replaced bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.catchUp(); err != nil {
		return nil, false, stop(fmt.Errorf("cannot read the run's notes, so nothing was deleted: %w", err))
	}
	for _, other := range h.byID[[2]string{string(urn.Type()), id}] {
		if one := h.byURN[other]; one.Object != nil && one.ID == id {
			found = append(found, one)
		}
	}
	return found, h.replaced[urn], nil
}

func (h *holders) catchUp() error {
	journal, err := h.journal()
	if err != nil {
		return err
	}
	lines, err := journal.Next()
	if h.byURN == nil {
		h.byURN, h.byID, h.replaced = map[resource.URN]holder{}, map[[2]string][]resource.URN{}, map[resource.URN]bool{}
	}
	for line := range bytes.Lines(lines) {
		var one holder
		if err := json.Unmarshal(line, &one); err != nil {
			return err
		}
		if h.byURN[one.URN] = one; one.Object == nil {
			h.replaced[one.URN] = true
		} else {
			key := [2]string{string(one.URN.Type()), one.ID}
			h.byID[key] = append(h.byID[key], one.URN)
		}
	}
	return err
}

// hold notes that a resource stands for an object.
func (g *guard) hold(p *decide.Policy, req *pulumirpc.ReadRequest, created bool) error {
	urn, h := resource.URN(req.GetUrn()), &g.run.Load().holders
	if created {
		encoded, _ := proto.Marshal(req) // Without it, the sums must do.
		h.states.Store(req.GetUrn(), encoded)
	}
	object := p.Object(urn, g.configSum.Load(), g.wire().state(req.GetInputs(), req.GetProperties()))
	return h.note(holder{URN: urn, ID: req.GetId(), Object: &object, Created: created})
}

// release notes that a resource is to be replaced.
func (g *guard) release(urn string) error {
	return g.run.Load().holders.note(holder{URN: resource.URN(urn)})
}
