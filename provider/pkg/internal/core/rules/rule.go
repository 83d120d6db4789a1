// Package rules reads holdfast.yaml and providers' declarations, checks them against a provider's schema, and
// matches them to changes.
package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
)

// An Outcome is the reason why a cause is not a change, or the verdict on one that is.
type Outcome string

const (
	Unchanged Outcome = "unchanged"
	Same      Outcome = "same"
	Stale     Outcome = "stale"
	Address   Outcome = "address"
	Adopted   Outcome = "adopted"
)

const (
	Keep     Outcome = "keep"
	Unproven Outcome = "unproven"
	Update   Outcome = "update"
	Deny     Outcome = "deny"
	Replace  Outcome = "replace"
)

// Only a rule has these. Protect is a deny that refuses a deletion too, and its refusals have the outcome deny.
const (
	Protect Outcome = "protect"
	Allow   Outcome = "allow"
	Backup  Outcome = "backup"
)

// Destructive marks an update that the provider applies by wiping the resource's data.
const Destructive Outcome = "destructive"

// An Obstacle says what keeps a cause from being updated in place.
type Obstacle string

const (
	NoObstacle    Obstacle = ""
	Missing       Obstacle = "the cloud no longer has this resource"
	Locator       Obstacle = "this property says where the resource is, and an update cannot move it"
	Identity      Obstacle = "the provider finds the object by this property, so the update would go to another object"
	MaybeIdentity Obstacle = "a property with such a name often says which object is meant, and the update might then go to another object"
	Immutable     Obstacle = "this property is known never to change in place"
	NotSent       Obstacle = "the provider's update never sends this property"
	NoUpdate      Obstacle = "the provider has no update for this type of resource"
	Unreadable    Obstacle = "the provider cannot read this resource back, so the update could never be confirmed"
	Undeclared    Obstacle = "it is not known which of this provider's properties name the object, and an update of one would go to another object. If this one does not, name it"
	Stock         Obstacle = "this plugin plans a replacement even for a resource that has the new value, and then refuses any update"
)

func (o Obstacle) AllowsRecipe() bool { return o != Missing && o != Locator && o != Unreadable }

type Rule struct {
	Resource Selector
	// Property may hold wildcards. It is nil for a rule on the whole resource.
	Property resource.PropertyPath
	Then     Outcome
	Reason   string
	Warn     bool
	// Run is the command of a recipe or a backup. Timeout is its limit, or 0 if the rule sets none.
	Run     []string
	Timeout time.Duration
	Source  string
	Order   int

	when *condition.Condition // nil if the rule always applies
	// file is its file's path, if there are several.
	file string

	resourceSource, propertySource, whenSource string // file:line of each part, for its faults
}

func (r *Rule) String() string {
	name := "the rule at "
	if r.IsBackupUnderPlainPulumi() {
		name = "the backup rule at "
	} else if r.Then == Protect {
		name = "the protect rule at "
	}
	if r.Reason == "" {
		return name + r.Source
	}
	return name + r.Source + " (" + r.Reason + ")"
}

func (r *Rule) Is(outcome Outcome) bool { return r != nil && r.Then == outcome }

func (r *Rule) Allows() bool { return r.Is(Allow) }

func (r *Rule) Protects() bool { return r.Is(Protect) }

func (r *Rule) IsBackupUnderPlainPulumi() bool { return r.Protects() && r.Run != nil }

// NeedsGuardedProvider reports whether only a guarded provider can obey the rule. For the others, Pulumi's protect option will do.
func (r *Rule) NeedsGuardedProvider() bool {
	optionWillDo := r.Protects() && !r.Conditional() && !r.IsBackupUnderPlainPulumi()
	return !r.Allows() && !optionWillDo
}

func (r *Rule) refuses() bool { return r.Then == Deny || r.Then == Protect }

// cautious reports whether the rule stops or replaces. Those match what they may match, and the others only what
// they surely do, so that a preview never shows less destruction than the update brings.
func (r *Rule) cautious() bool { return r.refuses() || r.Then == Replace }

func (r *Rule) Conditional() bool { return r.when != nil }

type Rules struct {
	list []Rule
	sum  [sha256.Size]byte
	// Dir is the folder of the project that has the file, or "" if there is none.
	Dir string
	// Exempt has the providers that may run without the guard, and NotExempt those for which shared rules forbid that.
	Exempt, NotExempt   []string
	HasNoRulesOrExtends bool

	extends []extension
	// bytes and values count towards the limits.
	bytes, values int
}

func (r Rules) Checksum() string { return hex.EncodeToString(r.sum[:]) }

func (r Rules) All() []Rule { return r.list }

func (r Rules) HasBackupUnderPlainPulumi() bool {
	return slices.ContainsFunc(r.list, func(one Rule) bool { return one.IsBackupUnderPlainPulumi() })
}

// BackupsAsProtect is for a plain `pulumi`, which can make no backup in time. Each backup rule protects instead.
func (r Rules) BackupsAsProtect() Rules {
	r.list = slices.Clone(r.list)
	for i, one := range r.list {
		if one.Then == Backup {
			r.list[i].Then = Protect
		}
	}
	return r
}
