package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
)

const (
	db      = "cloud:sql:Db"
	str     = `"type": "string"`
	forcing = `"type": "string", "willReplaceOnChanges": true`
	secret  = `{"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "ciphertext": "x"}`
)

// schema returns one with a single resource, given its inputs and any types.
func schema(inputs string, types ...string) string {
	return fmt.Sprintf(`{"name": "cloud", "resources": {%q: {"inputProperties": {%s}}}, "types": {%s}}`, db, inputs,
		strings.Join(append(types, object("cloud:sql:Marked", `"id": {`+forcing+`}`)), ","))
}

func object(token, properties string) string {
	return fmt.Sprintf(`%q: {"type": "object", "properties": {%s}}`, token, properties)
}

func enum(token string, values ...string) string {
	return fmt.Sprintf(`%q: {"type": "string", "enum": [{"value": "%s"}]}`, token, strings.Join(values, `"}, {"value": "`))
}

func ref(token string) string { return `"$ref": "#/types/` + token + `"` }

func export(token string, fields ...string) string {
	var resources []string
	for i, f := range fields {
		resources = append(resources, fmt.Sprintf(`{"urn": "urn:pulumi:s::p::%s::%c", %s}`, token, 'a'+i, f))
	}
	return `{"version": 3, "deployment": {"resources": [` + strings.Join(resources, ",") + `]}}`
}

func compared(t *testing.T, before, after, exported string, allow ...string) result {
	t.Helper()
	from, err := ReadSchema(strings.NewReader(before))
	require.NoError(t, err)
	to, err := ReadSchema(strings.NewReader(after))
	require.NoError(t, err)
	var state *State
	if exported != "" {
		state, err = ReadState(strings.NewReader(exported))
		require.NoError(t, err)
	}
	list, err := report.ParseAllowList(allow)
	require.NoError(t, err)
	found, err := Check(from, to, state, list)
	require.NoError(t, err)
	return found.ForJSON.(result)
}

// brief describes the findings, each with the names of the resources concerned.
func (r result) brief() string {
	var lines []string
	for _, f := range r.Findings {
		words := append([]string{f.Kind, f.Property, f.From, f.To}, f.Removed...)
		for _, urn := range f.Resources {
			words = append(words, "@"+urn.Name())
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(lines, "; ")
}

func TestFindings(t *testing.T) {
	disks := `"disks": {"type": "array", "items": {` + ref("cloud:sql%2FDisk:Disk") + `}}`
	tier := `"tier": {"oneOf": [{` + str + `}, {` + ref("Tier") + `}]}`
	union := `"u": {"oneOf": [{` + ref("A") + `}, {` + ref("B") + `}]}`
	for name, c := range map[string]struct {
		before, after string
		resources     []string
		want          string
	}{
		"nothing":              {schema(`"a": {` + forcing + `}`), schema(`"a": {` + forcing + `}, "b": {` + str + `}`), nil, ""},
		"no longer replaces":   {schema(`"a": {` + forcing + `}`), schema(`"a": {` + str + `}`), nil, ""},
		"a harmless removal":   {schema(`"a": {` + str + `}`), schema(``), nil, ""},
		"null where specs are": {schema(`"a": null`), schema(`"a": null, "b": {"oneOf": [null]}`), nil, ""},
		"now replaces": {
			schema(`"a": {` + str + `}`), schema(`"a": {` + forcing + `}`),
			[]string{`"inputs": {"a": "x"}`, `"inputs": {}`, `"external": true`}, "nowReplaces a @a @b",
		},
		"replaceOnChanges": {schema(`"a": {}`), schema(`"a": {"replaceOnChanges": true}`), nil, "nowReplaces a"},
		"replaceOnChanges on the output": {
			schema(`"a": {}`), schema(`"a": {}}, "properties": {"a": {"replaceOnChanges": true}`), nil, "nowReplaces a",
		},
		"new, with a default": {schema(``), schema(`"a": {"default": "x", ` + forcing + `}`), nil, `newReplaces a; defaultChanged a none "x"`},
		"nested in a list": {
			schema(disks, object("cloud:sql/Disk:Disk", `"size": {`+str+`}`)),
			schema(disks, object("cloud:sql/Disk:Disk", `"size": {`+forcing+`}`)),
			[]string{`"inputs": {"disks": [{}]}`, `"inputs": {"disks": []}`, `"outputs": {"disks": [{}]}`, `"inputs": {"disks": ` + secret + `}`},
			"nowReplaces disks[*].size @a @c @d",
		},
		"nested in a map, under a new token": {
			schema(`"m": {"additionalProperties": {`+ref("A")+`}}`, object("A", `"x": {`+forcing+`}, "y": {}`)),
			schema(`"m": {"additionalProperties": {`+ref("B")+`}}`, object("B", `"x": {`+forcing+`}, "y": {`+forcing+`}`)),
			[]string{`"inputs": {"m": {"k": {}}}`, `"inputs": {"m": {}}`}, "nowReplaces m[*].y @a",
		},
		"in a new block": {
			schema(``), schema(`"b": {`+ref("B")+`}`, object("B", `"x": {`+forcing+`}, "y": {"default": 1}`)),
			[]string{`"inputs": {}`}, "newReplaces b.x @a",
		},
		"in a union": {
			schema(union, object("A", `"x": {`+forcing+`}`), object("B", `"x": {}`)),
			schema(union, object("A", `"x": {`+forcing+`}`), object("B", `"x": {`+forcing+`}`)), nil, "nowReplaces u.x",
		},
		"a recursive type": {
			schema(`"r": {`+ref("R")+`}`, object("R", `"not": {`+ref("R")+`}, "op": {`+ref("Op")+`}`), enum("Op", "eq", "ne")),
			schema(`"r": {`+ref("R")+`}`, object("R", `"not": {`+ref("R")+`}, "op": {`+ref("Op")+`}`), enum("Op", "eq")),
			[]string{`"inputs": {"r": {"not": {"not": {"op": "ne"}}}}`, `"inputs": {"r": {"op": "eq"}}`}, `enumRemoved r.op "ne" @a`,
		},
		"a default": {
			schema(`"n": {"default": 1}`), schema(`"n": {"default": 2}`),
			[]string{`"inputs": {}`, `"inputs": {"n": 1}`, `"inputs": {"n": 5}`, `"inputs": {"n": 5, "__defaults": ["n"]}`},
			"defaultChanged n 1 2 @a @b @d",
		},
		"a default spelled another way": {schema(`"n": {"default": 1}`), schema(`"n": {"default": 1.0}`), nil, ""},
		"a false default goes":          {schema(`"n": {"default": false}`), schema(`"n": {}`), nil, "defaultChanged n false none"},
		"a default's variable": {
			schema(`"n": {"defaultInfo": {"environment": ["A"]}}`), schema(`"n": {"defaultInfo": {"environment": ["B"]}}`),
			nil, "defaultChanged n $A $B",
		},
		"a secret's default": {schema(`"n": {"default": "x"}`), schema(`"n": {"default": "y", "secret": true}`), nil, "defaultChanged n"},
		"an enum": {
			schema(tier, enum("Tier", "Basic", "Gold")), schema(tier, enum("Tier", "Base", "Gold")),
			[]string{`"inputs": {"tier": "Basic"}`, `"inputs": {"tier": "Gold"}`, `"inputs": {"tier": ` + secret + `}`, `"inputs": {}`},
			`enumRemoved tier "Basic" @a @c`,
		},
		"an enum becomes a string": {schema(tier, enum("Tier", "Basic")), schema(`"tier": {` + str + `}`), nil, ""},
		"a list becomes a string": {
			schema(`"a": {"type": "array", "items": {` + str + `}, "willReplaceOnChanges": true}`), schema(`"a": {` + forcing + `}`),
			[]string{`"outputs": {"a": ["x"]}`, `"inputs": {}`}, "retyped a list of string string @a",
		},
		"any becomes a string": {
			schema(`"a": {"$ref": "pulumi.json#/Any", "willReplaceOnChanges": true}`), schema(`"a": {` + forcing + `}`), nil, "",
		},
		"a removed input": {
			schema(`"a": {` + forcing + `}`), schema(``), []string{`"inputs": {"a": "x"}`, `"inputs": {}`}, "inputRemoved a @a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			exported := ""
			if c.resources != nil {
				exported = export(db, c.resources...)
			}
			found := compared(t, c.before, c.after, exported)
			assert.Equal(t, c.want, found.brief())
			assert.Equal(t, c.want != "", found.Status == report.Blocked)
			assert.Empty(t, compared(t, c.after, c.after, exported).Findings)
		})
	}
}

func TestTypesThatGo(t *testing.T) {
	successor := func(aliases string) string {
		return `{"name": "cloud", "resources": {"cloud:sql:Server": {"aliases": [` + aliases + `], "inputProperties": {"a": {` + forcing + `}}}}}`
	}
	state := export(db, `"inputs": {}`)
	assert.Equal(t, "typeRemoved @a", compared(t, schema(``), successor(`{"name": "x"}`), state).brief())
	for _, alias := range []string{`"` + db + `"`, `{"type": "` + db + `"}`} {
		found := compared(t, schema(``), successor(alias), state)
		assert.Equal(t, "newReplaces a @a", found.brief())
		assert.Equal(t, []rename{{db, "cloud:sql:Server"}}, found.Renamed)
	}
}

func TestProviderConfiguration(t *testing.T) {
	config := func(spec string) string {
		return strings.Replace(schema(``), `"types"`, `"config": {"variables": {"retries": {`+spec+`}}}, "types"`, 1)
	}
	state := export("pulumi:providers:cloud", `"inputs": {"retries": "3"}`, `"inputs": {"retries": "9"}`)
	assert.Equal(t, "defaultChanged retries 3 4 @a", compared(t, config(`"default": 3`), config(`"default": 4`), state).brief())
}

func TestWhatBlocks(t *testing.T) {
	before, after, two := schema(``), schema(`"a": {`+forcing+`}`), export(db, `"inputs": {}`, `"inputs": {}`)
	for name, c := range map[string]struct {
		state string
		allow []string
		want  report.Status
	}{
		"a state without the type": {export("cloud:sql:Other", `"inputs": {}`), nil, report.Passed},
		"the type":                 {"", []string{db}, report.Passed},
		"the property":             {"", []string{db + "#a"}, report.Passed},
		"another property":         {"", []string{db + "#b"}, report.Blocked},
		"a name, with no state":    {"", []string{"**::a"}, report.Blocked},
		"one resource of two":      {two, []string{"**::b"}, report.Blocked},
		"both resources":           {two, []string{"**::a", "**::b#a"}, report.Passed},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, compared(t, before, after, c.state, c.allow...).Status) })
	}
}

func TestAnOldSchemaWithNoMarksCannotBeCompared(t *testing.T) {
	unmarked := fmt.Sprintf(`{"name": "cloud", "resources": {%q: {"inputProperties": {"zone": {%s}}}}}`, db, str)
	found := compared(t, unmarked, schema(`"zone": {`+forcing+`}, "tier": {`+forcing+`}`), "")
	assert.Equal(t, "newReplaces tier", found.brief())
	assert.Contains(t, fmt.Sprint(found.Notes), "cannot compare")
}

func TestNotesSayWhatCannotBeSeen(t *testing.T) {
	notes := fmt.Sprint(compared(t, schema(``), strings.ReplaceAll(schema(``), forcing, str), export("cloud:sql:Other", `"inputs": {}`)).Notes)
	assert.Contains(t, notes, "A schema cannot show")
	assert.Contains(t, notes, "marks no input")
	assert.Contains(t, notes, "It lacks these types of the state: cloud:sql:Other")
}

// AWS's web ACLs nest shared types like this. There are 2^60 paths here.
func TestSharedTypesAreListedOnce(t *testing.T) {
	build := func(last string) string {
		types := []string{object("T60", `"x": {`+last+`}`)}
		for i := range 60 {
			next := ref(fmt.Sprint("T", i+1))
			types = append(types, object(fmt.Sprint("T", i), `"a": {`+next+`}, "b": {`+next+`}`))
		}
		return schema(`"t": {`+ref("T0")+`}`, types...)
	}
	found := compared(t, build(str), build(forcing), "").Findings
	require.Len(t, found, 1)
	assert.True(t, found[0].Elsewhere)
}

func TestWrongFilesAreRefused(t *testing.T) {
	for _, text := range []string{"", "{}", "null", "[]", "name: cloud", export(db), `{"name": "my-npm-package"}`} {
		_, err := ReadSchema(strings.NewReader(text))
		require.ErrorContains(t, err, "pulumi package get-schema", text)
	}
	for text, want := range map[string]string{
		"":                                 "pulumi stack export",
		schema(``):                         "pulumi stack export",
		`{"version": 9, "deployment": {}}`: "version 9",
		`{"version": 3, "deployment": {"resources": [{"urn": "a"}]}}`: "resource 1 has no valid URN",
	} {
		_, err := ReadState(strings.NewReader(text))
		require.ErrorContains(t, err, want)
	}
	_, err := Check(&Schema{name: "a"}, &Schema{name: "b"}, nil, &report.AllowList{})
	require.ErrorContains(t, err, "different providers")
}

func TestOneSchemaGivenTwiceIsPointedOut(t *testing.T) {
	one := schema(`"a": {` + forcing + `}`)
	const note = "not of one plugin"
	assert.Contains(t, fmt.Sprint(compared(t, one, one, "").Notes), note)
	assert.NotContains(t, fmt.Sprint(compared(t, one, `{"version": "2.0.0",`+one[1:], "").Notes), note)
}
