package explain

import (
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// maxProperty keeps a suggested property well inside the limit on one.
const maxProperty = 2000

// Pattern spells a URN or a type token for a selector that names nothing else.
func Pattern(name string) string { return rules.Escape(name) }

// InAnyStack is the selector of one resource that can be pasted: it names no stack, and no namesake.
func InAnyStack(urn resource.URN) string { return TypePrefix(urn) + Pattern(urn.Name()) }

func TypePrefix(urn resource.URN) string { return "**::" + Pattern(string(urn.QualifiedType())) + "::" }

// Property spells a path for a selector or a rule, as far down as one can hold it. It returns ""
// if not even the first key can be spelled.
func Property(path resource.PropertyPath) string {
	size := 0
	for i, key := range path {
		name, isName := key.(string)
		size += 2*len(name) + len("[9999999999]")
		needsEscape := name == "" || Pattern(name+".") != name+"." || strings.ContainsAny(name, `\"`)
		if unspellable := isName && name != "*" && needsEscape; unspellable || size > maxProperty {
			return values.PathString(path[:i])
		}
	}
	return values.PathString(path)
}

// Shell quotes text as one word of a POSIX shell.
func Shell(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Quoted returns text as a double-quoted string of YAML, Go or Python.
func Quoted(text string) string {
	return strings.ReplaceAll(strconv.QuoteToGraphic(text), "${", `$\x7b`)
}
