package plan

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// The engine's operations that need a name here.
const (
	opSame              = "same"
	opCreate            = "create"
	opUpdate            = "update"
	opDelete            = "delete"
	opReplace           = "replace"
	opRefresh           = "refresh"
	opCreateReplacement = "create-replacement"
	opDeleteReplaced    = "delete-replaced"
	opReadReplacement   = "read-replacement"
	opImportReplacement = "import-replacement"
	// opExtend adds a package to a running provider, and is of no resource.
	opExtend = "extend-parameterize"
)

// counted holds every known operation, and says whether its steps must add up to the change summary.
// The CLI hides some steps of the others, or leaves them out of the summary.
var counted = map[apitype.OpType]bool{
	opCreate: true, opUpdate: true, opDelete: true, opReplace: true, "import": true, "discard": true,

	opSame: false, "read": false, opRefresh: false, "diff": false,
	opCreateReplacement: false, opDeleteReplaced: false, opReadReplacement: false, opImportReplacement: false,
	"discard-replaced": false, "remove-pending-replace": false, opExtend: false,
}

// A step is one operation of the engine, in the words of the single document.
type step struct {
	Op           apitype.OpType          `json:"op"`
	URN          resource.URN            `json:"urn"`
	Old          *stack.Resource         `json:"oldState"`
	New          *stack.Resource         `json:"newState"`
	Keys         []string                `json:"replaceReasons"`
	Diffs        []string                `json:"diffReasons"`
	DetailedDiff map[string]propertyDiff `json:"detailedDiff"`

	declaredWipes []rules.Wipe
	// stored is the entry of the stack that it starts from. The steps change that, and leave Old as it is.
	stored *stack.Resource
}

type propertyDiff struct {
	Kind apitype.DiffKind `json:"kind"`
}

func (d propertyDiff) replaces() bool { return strings.HasSuffix(string(d.Kind), "-replace") }

type streamEvent struct {
	Metadata struct {
		apitype.StepEventMetadata
		Old *stack.Resource `json:"old"`
		New *stack.Resource `json:"new"`
	} `json:"metadata"`
}

func (e streamEvent) step() *step {
	m := e.Metadata
	s := &step{Op: m.Op, URN: resource.URN(m.URN), Old: m.Old, New: m.New, Keys: m.Keys, Diffs: m.Diffs, DetailedDiff: map[string]propertyDiff{}}
	for path, diff := range m.DetailedDiff {
		s.DetailedDiff[path] = propertyDiff{diff.Kind}
	}
	return s
}

func (s *step) creates() bool {
	kind, _ := strings.CutSuffix(string(s.Op), "-replacement")
	firstRead := s.Op == "read" && s.Old.URN == ""
	return kind == opCreate || kind == "import" || s.Op == opReadReplacement || firstRead
}

func (s *step) turnsManagedIntoRead() bool {
	return s.Op == "read" && s.Old.URN != "" && s.Old.IsManagedObject()
}

func (s *step) isManagedObject() bool {
	component := func(of *stack.Resource) bool { return !of.Custom && of.ID == "" && of.ViewOf == "" }
	return !component(s.Old) && !component(s.New) && !s.New.External && !providers.IsProviderType(s.URN.Type())
}

// An object is one thing in the cloud. A URN alone can stand for several, after a failed replacement.
type object struct {
	urn resource.URN
	id  string
}

func (s *step) oldObject() object {
	if s.Old.URN == "" {
		return object{s.URN, s.Old.ID}
	}
	return object{s.Old.URN, s.Old.ID}
}
