package explain

// A CauseKind says why a cause is real.
type CauseKind int

// The kinds.
const (
	// Edited means that the program changed the value. The next four say how.
	Edited CauseKind = iota
	Reordered
	Removed
	Relocated
	EditedOverBlank
	// Differs means that the value is not the stored one, which Holdfast did not see the program set.
	Differs
	// NotInState means that the program sets a value which the state lacks, as after an import.
	NotInState
	// NewDefault means that the provider chose the value, and the cloud has another.
	NewDefault
	// Drifted means that the output moved behind an unchanged input.
	Drifted
	// HalfCreated means that the resource's Create failed.
	HalfCreated
	// Unexplained means that nothing in the state explains it, as with a renewal.
	Unexplained
	// Unknown means that the new value is not known yet.
	Unknown
	// Unnamed means that the provider names no property.
	Unnamed
	// Gone means that the cloud no longer has the resource.
	Gone
)

// A Route is a way in which Pulumi comes to replace a resource without its provider asking for that.
type Route int

// The routes.
const (
	// ByOption is replaceOnChanges.
	ByOption Route = iota
	// ByEngine is replaceWith, replacementTrigger or deletedWith, which a provider cannot tell apart.
	ByEngine
	// ByProvider is a change of the provider's configuration that replaces the provider.
	ByProvider
	// ByCascade is the deletion of a resource that it depends on.
	ByCascade
	// ByFollowing is the same for its provider or for replaceWith, where the engine asks no provider first.
	ByFollowing
)
