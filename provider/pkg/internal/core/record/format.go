package record

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// The record is stored as {"version": 1, "create": "succeeded", "read": true, "settled": [paths], ...},
// with a list for each status. "create" is "failed" if nothing can be taken as settled, and absent if
// Holdfast did not see the Create. "adopted" repeats the settled paths that the user vouched for.
const (
	formatVersion = 1
	maxMarks      = 4096
	maxPathBytes  = 4096
	adoptedName   = "adopted"
)

var (
	recordPath = resource.PropertyPath{values.DeltaKey, "holdfast"}
	baseNames  = map[Status]string{Accepted: "succeeded", Moved: "failed"}
	listNames  = map[Status]string{Absent: "unproven", Accepted: "accepted", Settled: "settled", Moved: "moved"}
)

func (r Record) value() resource.PropertyValue {
	if r.base == Absent && len(r.entries) == 0 && !r.read {
		return resource.NewNullProperty()
	}
	stored := map[string]any{"version": formatVersion}
	if name, ok := baseNames[r.base]; ok {
		stored["create"] = name
	}
	if r.read {
		stored["read"] = true
	}
	list := func(name string, has func(entry) bool) {
		var paths []string
		for _, m := range r.entries {
			if has(m) {
				paths = append(paths, storable(m))
			}
		}
		slices.Sort(paths)
		paths = slices.DeleteFunc(slices.Compact(paths), func(p string) bool { return p == "" })
		if len(paths) > 0 {
			stored[name] = paths
		}
	}
	for status, name := range listNames {
		list(name, func(m entry) bool { return m.status == status })
	}
	list(adoptedName, func(m entry) bool { return m.adopted })
	return resource.NewPropertyValue(stored)
}

// storable spells an entry's path so that it reads back. A map key can be any text, and Pulumi cannot
// parse all that it prints: such a move is put on the parent, and such a settled path is left out.
func storable(m entry) string {
	for path := m.path; len(path) > 0; path = path[:len(path)-1] {
		if parsed, ok := parseStored(path.String()); ok && slices.Equal(parsed, path) {
			return path.String()
		}
		if m.status != Moved {
			break
		}
	}
	return ""
}

// parseRecord treats a record of a newer or broken format as absent.
func parseRecord(v resource.PropertyValue) Record {
	if !values.Equal(values.Child(v, "version"), resource.NewProperty(float64(formatVersion))) {
		return Record{}
	}
	r := Record{read: values.Equal(values.Child(v, "read"), resource.NewProperty(true))}
	create := values.Child(v, "create")
	for status, name := range baseNames {
		if values.Equal(create, resource.NewProperty(name)) {
			r.base = status
		}
	}
	if r.base == Absent && !create.IsNull() {
		return Record{}
	}
	adopted, listed := map[string]bool{}, values.Child(v, adoptedName)
	for _, step := range values.Steps(listed) {
		if item := values.Plain(values.Child(listed, step)); item.IsString() {
			adopted[item.StringValue()] = true
		}
	}
	for _, status := range []Status{Absent, Accepted, Settled, Moved} {
		list := values.Plain(values.Child(v, listNames[status]))
		if list.IsNull() {
			continue
		}
		if !list.IsArray() || len(r.entries)+len(list.ArrayValue()) > maxMarks {
			return Record{}
		}
		for _, item := range list.ArrayValue() {
			item = values.Plain(item)
			if !item.IsString() {
				return Record{}
			}
			path, ok := parseStored(item.StringValue())
			if !ok {
				return Record{}
			}
			r.entries = append(r.entries, entry{path, status, status == Settled && adopted[item.StringValue()]})
		}
	}
	return r
}

func parseStored(text string) (resource.PropertyPath, bool) {
	if len(text) > maxPathBytes {
		return nil, false
	}
	path, err := values.ParsePath(text)
	return path, err == nil
}
