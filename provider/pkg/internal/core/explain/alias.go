package explain

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

type aliasSyntax struct{ option, name, token, noParent string }

var aliasSyntaxes = map[string]aliasSyntax{
	"yaml":   {"aliases: [{%s}]", "name: %s", "type: %s", "noParent: true"},
	"nodejs": {"aliases: [{%s}]", "name: %s", "type: %s", "parent: pulumi.rootStackResource"},
	"python": {"aliases=[pulumi.Alias(%s)]", "name=%s", "type_=%s", "parent=pulumi.ROOT_STACK_RESOURCE"},
	"go":     {"pulumi.Aliases([]pulumi.Alias{{%s}})", "Name: pulumi.String(%s)", "Type: pulumi.String(%s)", "NoParent: pulumi.Bool(true)"},
}

// Alias is the option that makes the deletion of one resource and the creation of another a rename. It is in parts, since
// a URN would hold for one stack alone.
func Alias(runtime string, from, to resource.URN) Remedy {
	syntax, known := aliasSyntaxes[runtime]
	if !known {
		return Remedy{Effect: "if it was renamed, give the new one an alias to the old", Likely: true}
	}
	parts := []string{fmt.Sprintf(syntax.name, Quoted(from.Name()))}
	// An old parent may be gone, so its type goes before the resource's own, as it does in a URN.
	if to.QualifiedType() != from.QualifiedType() {
		if to.Type() != from.QualifiedType() {
			parts = append(parts, fmt.Sprintf(syntax.token, Quoted(string(from.QualifiedType()))))
		}
		if to.Type() != to.QualifiedType() {
			parts = append(parts, syntax.noParent)
		}
	}
	return Remedy{Effect: "if it was renamed, give the new one", Setting: fmt.Sprintf(syntax.option, strings.Join(parts, ", ")), Likely: true}
}
