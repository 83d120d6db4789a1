package decide_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const (
	token = "shop:index:Disk"
	urn   = "urn:pulumi:dev::app::" + token + "::disk"
)

type env = map[string]string

// properties reads "zone=a size=1". The value ? is unknown.
func properties(text string) resource.PropertyMap {
	m := resource.PropertyMap{}
	for pair := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(pair, "=")
		m[resource.PropertyKey(key)] = resource.NewProperty(value)
		if value == "?" {
			m[resource.PropertyKey(key)] = resource.MakeComputed(resource.NewProperty(""))
		}
	}
	return m
}

// A cloud is a provider that replaces a disk for any change but that of its note.
type cloud struct {
	// has is what a Read reports, or nil if the disk is gone.
	has   resource.PropertyMap
	fails error
	// echoes is set if a Read only hands back what it is given.
	echoes bool
	reads  int
}

func (c *cloud) Diff(_ context.Context, q decide.Question) (decide.Answer, error) {
	olds := q.State.Inputs
	if q.State.Provider.DiffsOutputs {
		olds = q.State.Outputs
	}
	var a decide.Answer
	for _, key := range values.KeysAndIndexes(resource.NewProperty(olds), resource.NewProperty(q.News)) {
		path := resource.PropertyPath{key}
		ignored := slices.ContainsFunc(q.AlsoIgnore, func(other resource.PropertyPath) bool { return other[0] == key })
		if ignored || key == values.DeltaKey || values.Equal(values.Get(olds, path), values.Get(q.News, path)) {
			continue
		}
		a.Changes = append(a.Changes, path)
		if key != "note" {
			a.Replace, a.Causes = true, append(a.Causes, path)
		}
	}
	return a, nil
}

func (c *cloud) Read(_ context.Context, from record.State) (record.State, bool, error) {
	c.reads++
	if !c.echoes {
		from.Outputs = maps.Clone(c.has)
	}
	return from, c.has != nil, c.fails
}

func (*cloud) Planned(_ context.Context, news resource.PropertyMap) (resource.PropertyMap, error) {
	return news, nil
}

// policy takes each rule without its resource, and THIS for the type in the declarations.
func policy(t *testing.T, vars env, declared string, entries ...string) *decide.Policy {
	t.Helper()
	text := "rules:"
	for _, entry := range entries {
		text += "\n- {resource: " + token + ", " + entry + "}"
	}
	config := decide.Config{Provider: "shop", Schema: func() ([]byte, error) { return nil, nil }, HasUpdate: func(string) bool { return true }}
	var err error
	config.Rules, err = rules.Parse("holdfast.yaml", []byte(text))
	require.NoError(t, err)
	if !strings.Contains(declared, "identity:") && !strings.HasPrefix(declared, "{") {
		declared += "\nidentity: []"
	}
	config.Declarations, err = rules.ParseDeclarations("shop.yaml", []byte(strings.ReplaceAll(declared, "THIS", token)))
	require.NoError(t, err)
	config.Settings, err = rules.ReadSettings("shop", func(name string) string { return vars[name] })
	require.NoError(t, err)
	catalog := rules.NewCatalog(func(string) (rules.Declarations, error) { return config.Declarations, nil })
	config.Judge = loss.NewJudge(config.Rules, catalog, config.Settings.Allow.Selectors)
	p, err := decide.New(config)
	require.NoError(t, err)
	return p
}

// summary lists the messages as "outcome property", with a ! after a warning.
func summary(messages []explain.Message) string {
	var all []string
	for _, m := range messages {
		all = append(all, string(m.Outcome)+" "+m.Property+map[bool]string{true: "!"}[m.Warn])
	}
	return strings.Join(all, ", ")
}
