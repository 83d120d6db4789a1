// Package bridge adds Holdfast's guard to a provider that is built with the Pulumi Terraform bridge
// over the Terraform Plugin SDK v2. Call [Main] where the provider called tfbridge.Main.
package bridge
