package provider

import "context"

type inPlaceKey struct{}

// IsInPlace reports whether a call belongs to an Update that must go ahead although the provider plans a replacement. It
// is for the Terraform provider in the same process.
func IsInPlace(ctx context.Context) bool { return ctx.Value(inPlaceKey{}) != nil }
