package condition

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type input struct {
	variables map[string]any
	// CEL takes an unknown inside a list or map for equal to anything. Given its path, CEL instead
	// treats every expression that reaches or contains it as unknown.
	unknowns []*cel.AttributePatternType
}

func (in *input) bind(name string, value resource.PropertyValue) {
	in.variables[name] = in.convert(name, nil, value)
}

func (in *input) convert(name string, path resource.PropertyPath, v resource.PropertyValue) any {
	switch {
	case v.IsComputed(), v.IsOutput() && !v.OutputValue().Known:
		return in.unknown(name, path)
	case v.IsOutput():
		return in.convert(name, path, v.OutputValue().Element)
	case v.IsSecret():
		return in.convert(name, path, v.SecretValue().Element)
	case v.IsNumber():
		if n := v.NumberValue(); n == math.Trunc(n) && math.Abs(n) < 1<<63 {
			return int64(n)
		}
	case v.IsArray():
		items := make([]any, len(v.ArrayValue()))
		for i, item := range v.ArrayValue() {
			items[i] = in.convert(name, append(slices.Clip(path), i), item)
		}
		return items
	case v.IsObject():
		object := make(map[string]any, len(v.ObjectValue()))
		for key, item := range v.ObjectValue() {
			// The bridge notes its defaults in every block of the inputs, and in none of the outputs.
			if key != values.DefaultsKey || !item.IsArray() {
				object[string(key)] = in.convert(name, append(slices.Clip(path), string(key)), item)
			}
		}
		return object
	case v.IsAsset():
		return v.AssetValue().Serialize()
	case v.IsArchive():
		return v.ArchiveValue().Serialize()
	case v.IsResourceReference():
		target := v.ResourceReferenceValue()
		id := in.convert(name, append(slices.Clip(path), "id"), target.ID)
		return map[string]any{"urn": string(target.URN), "id": id}
	}
	return v.V
}

func (in *input) unknown(name string, path resource.PropertyPath) ref.Val {
	pattern := cel.AttributePattern(name)
	for _, step := range path {
		switch step := step.(type) {
		case string:
			pattern.QualString(step)
		case int:
			pattern.QualInt(int64(step))
		}
	}
	in.unknowns = append(in.unknowns, pattern)
	return types.NewUnknown(0, types.NewAttributeTrail(name))
}

// helperArgument returns a CEL value as JSON has it. It leaves what has no such form as it is, and no helper parses that.
func helperArgument(value ref.Val) any {
	converted, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if err != nil {
		return value
	}
	return converted.(*structpb.Value).AsInterface()
}

func kindOf(value any) string {
	return strings.TrimSuffix(types.DefaultTypeAdapter.NativeToValue(value).Type().TypeName(), "_type")
}

// PathsRead returns the paths that the condition spells out. Each starts with its variable, as
// news.disks[*].label does.
func (c *Condition) PathsRead() []resource.PropertyPath {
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
			inner[loop.IterVar()] = values.Appended(over, values.Wildcard)
		}
		r.read(loop.LoopStep(), inner)
		return nil
	case ast.CallKind:
		switch args := e.AsCall().Args(); e.AsCall().FunctionName() {
		case operators.Index:
			r.read(args[1], variables)
			return r.note(r.read(args[0], variables), keyOrWildcard(args[1]))
		case operators.In:
			r.read(args[0], variables)
			// Only olds and news are sure to be maps. In a list, the left side is a value and no key.
			if in := r.read(args[1], variables); len(in) == 1 && (in[0] == "olds" || in[0] == "news") {
				r.note(in, keyOrWildcard(args[0]))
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
	path := values.Appended(parent, step)
	r.found = append(r.found, path)
	return path
}

func keyOrWildcard(e ast.Expr) any {
	if key, ok := e.AsLiteral().(types.String); ok {
		return string(key)
	}
	return values.Wildcard
}
