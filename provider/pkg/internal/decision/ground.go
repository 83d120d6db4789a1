package decision

// A Ground says why a cause is real.
type Ground int

// The grounds.
const (
	// Edited means that the program changed the value. The next four say how.
	Edited Ground = iota
	Reordered
	Removed
	Relocated
	EditedOverBlank
	// NotInState means that the program sets a value which the state lacks, as after an import.
	NotInState
	// NewDefault means that the provider chose the value, and the cloud has another.
	NewDefault
	// Drifted means that the output moved behind an unchanged input.
	Drifted
	// HalfCreated means that the resource's Create failed.
	HalfCreated
	// Due means that nothing in the state explains it, as with a renewal.
	Due
	// Unknown means that the new value is not known yet.
	Unknown
	// Unnamed means that the provider names no property.
	Unnamed
	// Gone means that the cloud no longer has the resource.
	Gone
)

// An Obstacle is what keeps a cause from being updated in place.
type Obstacle int

// The obstacles.
const (
	NoObstacle Obstacle = iota
	// Missing means that the cloud no longer has the resource.
	Missing
	// Locator means that the property says where the resource is.
	Locator
	// Identity means that the provider finds the object by the property.
	Identity
	// Immutable means that an update of the property is known never to work.
	Immutable
	// NoUpdate means that the type has no Update at all.
	NoUpdate
	// Undeclared means that nobody has said which of the provider's properties name an object.
	Undeclared
	// Stock means that the plugin refuses every update that it has planned as a replacement.
	Stock
)
