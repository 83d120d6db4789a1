// Package declarations holds what Holdfast knows about particular providers: one
// declarations file each, named after the provider. It imports nothing of
// Terraform, so that the proxy stays small.
package declarations

import (
	"embed"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
)

//go:embed *.yaml
var files embed.FS

// For returns the declarations file of the named provider, such as
// "openstack", or nil if it has none.
func For(name string) []byte {
	data, _ := files.ReadFile(class.Family(name) + ".yaml") // Most have none.
	return data
}
