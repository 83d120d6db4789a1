package declarations_test

import (
	"encoding/json"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

// An update has the stored outputs and the program's inputs.
type update struct {
	token      string
	olds, news map[string]any
	wipes      bool
}

// family returns the name of the file that speaks for the type.
func (u update) family() string {
	parts := strings.Split(u.token, ":")
	if strings.Contains(parts[1], ".") {
		return "kubernetes"
	}
	return class.Family(parts[0])
}

// isWipeUnder has the provider report every property that differs.
func (u update) isWipeUnder(d policy.Declarations) bool {
	olds, news := resource.NewPropertyMapFromMap(u.olds), resource.NewPropertyMapFromMap(u.news)
	var changed []resource.PropertyPath
	if diff := olds.Diff(news); diff != nil {
		for _, key := range diff.ChangedKeys() {
			changed = append(changed, resource.PropertyPath{string(key), otherPart})
		}
	}
	return len(d.WipesAmong(urnOf(u.token), changed, nil, olds, news)) > 0
}

// otherPart keeps an entry for part of a block, with no condition, from answering for all of that block.
const otherPart = "other"

func updates(t *testing.T) []update {
	t.Helper()
	text, err := os.ReadFile("testdata/wipes.yaml")
	require.NoError(t, err)
	var groups []struct {
		At           []string
		Wipes, Quiet [][2]any
	}
	require.NoError(t, yaml.Unmarshal(text, &groups))
	all := templateUpdates(t)
	for _, g := range groups {
		for _, site := range g.At {
			token, property, _ := strings.Cut(site, "#")
			for i, p := range slices.Concat(g.Wipes, g.Quiet) {
				all = append(all, update{token, objectWith(property, p[0]), objectWith(property, p[1]), i < len(g.Wipes)})
			}
		}
	}
	return all
}

// objectWith returns an object that has the value at the dotted path. With no path, the value is that object.
func objectWith(path string, value any) map[string]any {
	if path != "" && value != nil {
		for _, key := range slices.Backward(strings.Split(path, ".")) {
			value = map[string]any{key: value}
		}
	}
	object, _ := value.(map[string]any)
	return object
}

// An entry of destructive that has a condition.
type entry struct {
	Resource any    `json:"resource"`
	When     string `json:"when"`
}

// conditional returns those of each file.
func conditional(t *testing.T) map[string][]entry {
	t.Helper()
	paths, err := filepath.Glob("*.yaml")
	require.NoError(t, err)
	all := map[string][]entry{}
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".yaml")
		var f struct{ Destructive []any }
		require.NoError(t, yaml.Unmarshal(declarations.For(name), &f))
		for _, item := range f.Destructive {
			fields, _ := item.(map[string]any)
			if when, ok := fields["when"].(string); ok {
				all[name] = append(all[name], entry{fields["resource"], when})
			}
		}
	}
	return all
}

func declaring(t *testing.T, entries ...entry) policy.Declarations {
	t.Helper()
	text, err := json.Marshal(map[string]any{"destructive": entries})
	require.NoError(t, err)
	d, err := policy.ParseDeclarations("test.yaml", text)
	require.NoError(t, err)
	return d
}

func TestEveryConditionOfAWipeCompiles(t *testing.T) {
	for name, entries := range conditional(t) {
		for _, e := range entries {
			assert.NoError(t, condition.New(e.When).Check(), "%s: %v", name, e.Resource)
		}
	}
}

func withWipes(t *testing.T) map[string]policy.Declarations {
	t.Helper()
	files := map[string]policy.Declarations{}
	for name := range conditional(t) {
		files[name] = parse(t, name)
	}
	return files
}

func TestWhichUpdatesWipeData(t *testing.T) {
	files := withWipes(t)
	for _, u := range updates(t) {
		assert.Equal(t, u.wipes, u.isWipeUnder(files[u.family()]), "%s: %v to %v", u.token, u.olds, u.news)
	}
}

// CEL takes an expression that has all of news for unknown if any input is, and a preview would then ask.
func TestAnUnknownInputElsewhereAsksNothing(t *testing.T) {
	files, unknown := withWipes(t), resource.MakeComputed(resource.NewProperty(""))
	for _, u := range updates(t) {
		news := map[string]any{"tags": unknown}
		maps.Copy(news, u.news)
		if spec, ok := news["spec"].(map[string]any); ok {
			spec = maps.Clone(spec)
			spec["template"], news["spec"] = unknown, spec
		}
		u.news = news
		assert.Equal(t, u.wipes, u.isWipeUnder(files[u.family()]), "%s: %v to %v", u.token, u.olds, u.news)
	}
}

func TestEveryConditionIsTriedBothWays(t *testing.T) {
	all, answers := updates(t), map[string]map[bool]bool{}
	for name, entries := range conditional(t) {
		for _, e := range entries {
			if answers[e.When] == nil {
				answers[e.When] = map[bool]bool{}
			}
			asked, holds := declaring(t, entry{e.Resource, "true"}), declaring(t, e)
			for _, u := range all {
				if u.family() == name && u.isWipeUnder(asked) {
					answers[e.When][u.isWipeUnder(holds)] = true
				}
			}
		}
	}
	for when, seen := range answers {
		assert.Len(t, seen, 2, "add cases to testdata/wipes.yaml for %s", when)
	}
}

// A condition that fails counts as a wipe. Providers leave out any part of a value, or report it as null.
func TestNoConditionFailsOnAMissingValue(t *testing.T) {
	failing := map[string]policy.Declarations{}
	for name, entries := range conditional(t) {
		for i, e := range entries {
			entries[i].When = "size([" + e.When + "]) == 0" // This holds only by failing.
		}
		failing[name] = declaring(t, entries...)
	}
	probe := entry{"aws:sqs:Queue#a", "size([new.b]) == 0"}
	require.True(t, update{token: "aws:sqs/queue:Queue", olds: map[string]any{"a": 1}}.isWipeUnder(declaring(t, probe)))
	for _, u := range updates(t) {
		tries := []update{u, {token: u.token, olds: u.news, news: u.olds}}
		for olds := range withOneMissing(u.olds) {
			tries = append(tries, update{token: u.token, olds: objectWith("", olds), news: u.news})
		}
		for news := range withOneMissing(u.news) {
			tries = append(tries, update{token: u.token, olds: u.olds, news: objectWith("", news)})
		}
		for _, try := range tries {
			if !assert.False(t, try.isWipeUnder(failing[u.family()]), "%s: %v to %v", u.token, try.olds, try.news) {
				break
			}
		}
	}
}

// withOneMissing yields copies of a value in which one key, at any depth, is null or absent.
func withOneMissing(value any) iter.Seq[any] {
	var copies []any
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			for part := range withOneMissing(item) {
				copies = append(copies, slices.Replace(slices.Clone(v), i, i+1, part))
			}
		}
	case map[string]any:
		for key, item := range v {
			absent := maps.Clone(v)
			delete(absent, key)
			copies = append(copies, absent)
			for _, part := range append(slices.Collect(withOneMissing(item)), nil) {
				changed := maps.Clone(v)
				changed[key] = part
				copies = append(copies, changed)
			}
		}
	}
	return slices.Values(copies)
}
