package provider

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
)

// upstreamSource holds the functions of the upstream's package, by name.
type upstreamSource map[string]*ast.FuncDecl

func locate(function any) (name, file string) {
	f := runtime.FuncForPC(reflect.ValueOf(function).Pointer())
	file, _ = f.FileLine(f.Entry())
	return path.Ext(f.Name())[1:], file
}

func parseUpstream(t *testing.T) upstreamSource {
	_, file := locate(openstack.Provider)
	files, err := filepath.Glob(filepath.Join(filepath.Dir(file), "*.go"))
	require.NoError(t, err)
	require.NotEmpty(t, files, "the upstream's source is not at %s: run the test without -trimpath", file)
	source := upstreamSource{}
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		parsed, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, decl := range parsed.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil {
				source[f.Name.Name] = f
			}
		}
	}
	return source
}

// keysReadBy returns the top-level keys that a function takes from its ResourceData, or any that it calls and has not visited.
func (s upstreamSource) keysReadBy(function string, visited map[string]bool) (keys []string) {
	if visited[function] || s[function] == nil {
		return nil
	}
	visited[function] = true
	getters := []string{"Get", "GetOk", "GetOkExists", "GetChange", "HasChange", "HasChanges", "getOkExists"}
	ast.Inspect(s[function], func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return true
		}
		var callee string
		switch fun := call.Fun.(type) {
		case *ast.Ident:
			callee = fun.Name
			keys = append(keys, s.keysReadBy(callee, visited)...)
		case *ast.SelectorExpr:
			callee = fun.Sel.Name
		}
		for _, arg := range call.Args {
			if literal, ok := arg.(*ast.BasicLit); ok && slices.Contains(getters, callee) {
				text, _ := strconv.Unquote(literal.Value)
				key, _, _ := strings.Cut(text, ".")
				keys = append(keys, key)
			}
		}
		return true
	})
	return keys
}

func forcesNew(s *schema.Schema) bool {
	if block, ok := s.Elem.(*schema.Resource); ok {
		for _, inner := range block.Schema {
			if forcesNew(inner) {
				return true
			}
		}
	}
	return s.ForceNew
}

func TestInPlaceListsWhatTheUpstreamsUpdateSends(t *testing.T) {
	source, prov := parseUpstream(t), Provider()
	var read []string
	replacing := 0
	for name, r := range openstack.Provider().ResourcesMap {
		var keys []string
		if r.UpdateContext != nil {
			update, _ := locate(r.UpdateContext)
			refresh, _ := locate(r.ReadContext)
			keys = source.keysReadBy(update, map[string]bool{refresh: true})
		}
		for key, s := range r.Schema {
			// Only the server has a CustomizeDiff that replaces, for a flavor that is gone.
			byCustomizeDiff := name == "openstack_compute_instance_v2" && strings.HasPrefix(key, "flavor_")
			if key == "region" || !forcesNew(s) && !byCustomizeDiff {
				continue
			}
			replacing++
			for _, info := range []*tfbridge.ResourceInfo{prov.Resources[name], prov.Resources[name+"_legacy"]} {
				if info != nil && slices.Contains(keys, key) {
					read = append(read, string(info.Tok)+"#"+tfbridge.TerraformToPulumiNameV2(key, prov.P.ResourcesMap().Get(name).Schema(), info.Fields))
				}
			}
		}
	}
	t.Logf("%d inputs replace, and Update reads %d", replacing, len(read))

	var declared struct {
		InPlace             []string `yaml:"inPlace"`
		Identity, Immutable []string
	}
	require.NoError(t, yaml.Unmarshal(declarations.For(Name), &declared))
	read = slices.DeleteFunc(read, func(input string) bool { return slices.Contains(declared.Identity, input) })
	assert.ElementsMatch(t, read, slices.Concat(declared.InPlace, declared.Immutable),
		"see what Update does with each input, and list it in openstack.yaml under inPlace, identity or immutable")
}
