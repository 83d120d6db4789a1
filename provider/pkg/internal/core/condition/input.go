package condition

import (
	"math"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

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

func (in *input) bindResource(name string, properties resource.PropertyMap) {
	converted := make(map[string]any, len(properties))
	for key, value := range properties {
		if !values.Internal(string(key)) {
			converted[string(key)] = in.convert(name, resource.PropertyPath{string(key)}, value)
		}
	}
	in.variables[name] = converted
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

// helperArgument turns a CEL value into one of package same's. It leaves what has no such form as
// it is, and no helper parses that.
func helperArgument(value ref.Val) any {
	switch v := value.(type) {
	case types.Null:
		return nil
	case types.Bool, types.Int, types.Double, types.String:
		return v.Value()
	case traits.Mapper:
		object := map[string]any{}
		for it := v.Iterator(); it.HasNext() == types.True; {
			key, ok := it.Next().(types.String)
			if !ok {
				return value
			}
			object[string(key)] = helperArgument(v.Get(key))
		}
		return object
	case traits.Lister:
		items := []any{}
		for it := v.Iterator(); it.HasNext() == types.True; {
			items = append(items, helperArgument(it.Next()))
		}
		return items
	}
	return value
}

func kindOf(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "a bool"
	case int64:
		return "an int"
	case float64:
		return "a double"
	case string:
		return "a string"
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	}
	return "unknown"
}
