package plan

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
)

// What the real engine prints for each way to end a resource is tested in tests/check.

func TestWhatDestroys(t *testing.T) {
	component := obj{"old.custom": false, "old.id": ""}
	for name, c := range map[string]struct {
		entries []obj
		want    int
	}{
		"an update":                      {[]obj{stepOf("update", "a", nil)}, 0},
		"a create, import and read":      {[]obj{stepOf("create", "a", nil), stepOf("import", "b", nil), stepOf("read", "c", nil)}, 0},
		"a discard":                      {[]obj{stepOf("discard", "a", nil), stepOf("discard-replaced", "b", nil)}, 0},
		"a delete":                       {[]obj{stepOf("delete", "a", nil)}, 1},
		"a delete with no state":         {[]obj{stepOf("delete", "a", obj{"oldState": nil})}, 1},
		"a component":                    {[]obj{stepOf("delete", "a", component)}, 0},
		"a retained resource":            {[]obj{stepOf("replace", "a", obj{"old.retainOnDelete": true})}, 0},
		"retained only from now on":      {[]obj{stepOf("replace", "a", obj{"new.retainOnDelete": true})}, 1},
		"a read resource becomes ours":   {[]obj{stepOf("replace", "a", obj{"old.external": true})}, 0},
		"ours gives way to a read one":   {[]obj{stepOf("replace", "a", obj{"new.external": true})}, 1},
		"a replacement and its delete":   {[]obj{stepOf("replace", "a", nil), stepOf("delete-replaced", "a", nil)}, 1},
		"a leftover under the same name": {[]obj{stepOf("replace", "a", nil), stepOf("delete-replaced", "a", obj{"old.id": "older"})}, 2},
		"a leftover with the same ID": {
			[]obj{stepOf("replace", "a", nil), stepOf("delete-replaced", "a", nil), stepOf("delete-replaced", "a", nil)}, 2,
		},
		"a view": {[]obj{
			stepOf("update", "module", nil),
			stepOf("delete", "a", with(component, obj{"old.viewOf": urnOf("module"), "old.parent": urnOf("module")})),
		}, 1},
		"a destructive update": {
			[]obj{stepOf("update", "a", nil), decided("a", "destructive", "image", "it rebuilds")}, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{document(c.entries...), stream(c.entries...)} {
				found := checked(t, text)
				assert.Equal(t, c.want, found.Destroyed)
				assert.Equal(t, c.want > 0, found.Status == report.Blocked)
			}
		})
	}
}

func TestTheStreamDoesNotMarkViewsOfViews(t *testing.T) {
	view := func(parent string) obj { return obj{"old.custom": false, "old.id": "", "old.parent": urnOf(parent)} }
	text := stream(stepOf("delete", "inner", view("outer")), stepOf("same", "outer", view("module")), stepOf("update", "module", nil))
	assert.Equal(t, 1, checked(t, text).Destroyed)
}

func TestCauses(t *testing.T) {
	keys := func(keys ...string) obj { return obj{"replaceReasons": keys} }
	for name, c := range map[string]struct {
		fields obj
		want   []string
	}{
		"keys alone":             {keys("zone", "region"), []string{"property region", "property zone"}},
		"a key and its paths":    {with(keys("disks"), replacing("disks[0].size")), []string{"property disks[0].size"}},
		"a key with no path":     {with(keys("zone"), replacing("region")), []string{"property region", "property zone"}},
		"Kubernetes' keys":       {keys(".spec.selector"), []string{"property spec.selector"}},
		"a key that is no path":  {keys("a["), []string{"property a"}},
		"the bridge's __meta":    {with(keys("__meta"), replacing("__meta")), []string{"unnamed "}},
		"an input that is named": {with(keys("provider"), replacing("provider")), []string{"property provider"}},
		"a taint":                {with(keys("id"), obj{"old.taint": true}), []string{"tainted "}},
		"nothing":                {nil, []string{"unnamed "}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, cause := range checked(t, document(stepOf("replace", "a", c.fields))).Changes[0].Causes {
				got = append(got, cause.Kind+" "+cause.Property)
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestAllow(t *testing.T) {
	two := []obj{stepOf("replace", "a", replacing("region", "disks[0].size"))}
	inferred := []obj{
		stepOf("replace", "net", obj{"old.pendingReplacement": true}),
		stepOf("replace", "a", obj{"old.pendingReplacement": true, "old.propertyDependencies": obj{"netId": []string{urnOf("net")}}}),
	}
	for name, c := range map[string]struct {
		entries []obj
		allow   []string
		want    report.Status
	}{
		"the type":                   {two, []string{dbType}, report.Passed},
		"the URN":                    {two, []string{urnOf("a")}, report.Passed},
		"another resource":           {two, []string{"**::b"}, report.Blocked},
		"one cause of two":           {two, []string{dbType + "#region"}, report.Blocked},
		"each cause":                 {two, []string{dbType + "#region", "**::a#disks[*].size"}, report.Passed},
		"above a cause":              {two, []string{dbType + "#region", dbType + "#disks"}, report.Passed},
		"below a cause":              {two, []string{dbType + "#region.name", dbType + "#disks"}, report.Blocked},
		"a delete by property":       {[]obj{stepOf("delete", "a", nil)}, []string{dbType + "#[*]"}, report.Blocked},
		"any replacement":            {[]obj{stepOf("replace", "a", replacing("region", "__meta"))}, []string{dbType + "#*"}, report.Passed},
		"a preview that hides steps": {[]obj{stepOf("replace", "a", obj{"hidden": true})}, []string{dbType}, report.Blocked},
		"an unnamed cause": {
			[]obj{stepOf("replace", "a", replacing("region", "__meta"))}, []string{dbType + "#region"}, report.Blocked,
		},
		"--replace by property": {
			[]obj{stepOf("replace", "a", obj{"replaceReasons": []string{"id"}})}, []string{dbType + "#id"}, report.Blocked,
		},
		"a cause that only the guard names": {
			append([]obj{decided("a", "replace", "zone", "a rule")}, two...),
			[]string{dbType + "#region", dbType + "#disks"}, report.Blocked,
		},
		"the parent alone": {inferred, []string{"**::net"}, report.Blocked},
		"a guessed cause":  {inferred, []string{"**::net", "**::a#netId"}, report.Blocked},
		"a whole cascade":  {inferred, []string{"**::net", "**::a"}, report.Passed},
		"a wipe by property": {
			[]obj{stepOf("update", "a", nil), decided("a", "destructive", "image", "it rebuilds")},
			[]string{dbType + "#image"}, report.Passed,
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, checked(t, document(c.entries...), c.allow...).Status) })
	}
}

func TestRenames(t *testing.T) {
	renamedTo := func(entries ...obj) resource.URN { return checked(t, document(entries...)).Changes[0].RenamedTo }
	moved := "urn:pulumi:prod::shop::shop:index:Store$" + dbType + "::a"
	assert.EqualValues(t, urnOf("b"), renamedTo(stepOf("delete", "a", nil), stepOf("create", "b", nil)))
	assert.EqualValues(t, moved, renamedTo(stepOf("delete", "a", nil), stepOf("create", "b", nil), stepOf("create", "a", obj{"urn": moved})))
	assert.Empty(t, renamedTo(stepOf("delete", "a", nil), stepOf("create", "b", nil), stepOf("create", "c", nil)))
}

func TestDecisionsAreReadOnceAndWithoutColours(t *testing.T) {
	line := decided("a", "unproven", "region", "it is as it was")
	line["message"] = "<{%reset%}>" + line["message"].(string) + "<{%reset%}>"
	found := checked(t, stream(line, line, said("debug", "a", "holdfast: keep x: "+planted), said("info", "a", planted)))
	require.Len(t, found.Decisions, 1)
	assert.Equal(t, "it is as it was", found.Decisions[0].Why)
	assert.True(t, found.Decisions[0].Warning)
}

func TestARetainedResourceIsNotSaidToBeDestroyed(t *testing.T) {
	found := checked(t, document(
		stepOf("replace", "a", with(replacing("size"), obj{"old.retainOnDelete": true})),
		decided("a", "replace", "size", "the resource will be destroyed"),
	))
	require.Len(t, found.Changes, 1)
	assert.Empty(t, found.Changes[0].Causes[0].Why)
}
