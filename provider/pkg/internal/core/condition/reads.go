package condition

import (
	"maps"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Reads returns the paths that the condition spells out. Each starts with its variable, as
// news.disks[*].label does.
func (c *Condition) Reads() []resource.PropertyPath {
	paths, _ := c.check() // one that does not compile is reported elsewhere, and reads nothing
	return paths
}

func pathsRead(checked *cel.Ast) []resource.PropertyPath {
	var reader pathReader
	reader.read(ast.NavigateAST(checked.NativeRep()), map[string]resource.PropertyPath{
		"old": {"old"}, "new": {"new"}, "olds": {"olds"}, "news": {"news"},
	})
	return reader.found
}

type pathReader struct {
	found []resource.PropertyPath
}

func (r *pathReader) read(e ast.Expr, variables map[string]resource.PropertyPath) resource.PropertyPath {
	switch e.Kind() {
	case ast.IdentKind:
		return variables[e.AsIdent()]
	case ast.SelectKind:
		return r.note(r.read(e.AsSelect().Operand(), variables), e.AsSelect().FieldName())
	case ast.ComprehensionKind:
		loop, inner := e.AsComprehension(), maps.Clone(variables)
		delete(inner, loop.IterVar())
		if over := r.read(loop.IterRange(), variables); over != nil {
			inner[loop.IterVar()] = values.Below(over, values.Wildcard)
		}
		r.read(loop.LoopStep(), inner)
		return nil
	case ast.CallKind:
		switch args := e.AsCall().Args(); e.AsCall().FunctionName() {
		case operators.Index:
			r.read(args[1], variables)
			return r.note(r.read(args[0], variables), stepOf(args[1]))
		case operators.In:
			r.read(args[0], variables)
			// Only olds and news are sure to be maps. In a list, the left side is a value and no key.
			if in := r.read(args[1], variables); len(in) == 1 && (in[0] == "olds" || in[0] == "news") {
				r.note(in, stepOf(args[0]))
			}
			return nil
		}
	}
	if parent, ok := e.(ast.NavigableExpr); ok {
		for _, child := range parent.Children() {
			r.read(child, variables)
		}
	}
	return nil
}

func (r *pathReader) note(parent resource.PropertyPath, step any) resource.PropertyPath {
	if parent == nil {
		return nil
	}
	path := values.Below(parent, step)
	r.found = append(r.found, path)
	return path
}

// stepOf takes an index, and a key that is known only at run time, for any.
func stepOf(e ast.Expr) any {
	if key, ok := e.AsLiteral().(types.String); ok {
		return string(key)
	}
	return values.Wildcard
}
