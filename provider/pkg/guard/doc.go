// Package guard puts Holdfast's decision in front of any Pulumi resource provider.
//
// [Wrap] takes a provider's gRPC server and returns one that drops false replacements, and that
// updates in place or stops where the user's settings and rules say so. The author of a bridged
// provider uses package bridge instead, which adds what the Terraform SDK needs.
package guard
