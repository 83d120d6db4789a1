// Package record holds what Pulumi stores for a resource, and the record that Holdfast keeps in it.
package record

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type Status int

const (
	// Absent means that the record says nothing.
	Absent Status = iota
	// Accepted means that the provider had no objection to the output when it created the resource,
	// and that the output has not moved since.
	Accepted
	// Settled means that the output is the cloud's answer to the stored input, although they differ.
	Settled
	// Moved means that the output changed behind the input, or that its Create failed.
	Moved
)

// A Record holds the status of a resource's outputs, by their paths. It never holds a value.
type Record struct {
	base    Status // of a path that no entry covers
	entries []entry
	read    bool // a Read has seen every block that the outputs have
}

type entry struct {
	path          resource.PropertyPath
	status        Status
	settledByUser bool
}

func New(base Status) Record { return Record{base: base} }

// Of returns the status of path: moved if anything below it has, or else that of the nearest entry above.
func (r Record) Of(path resource.PropertyPath) Status {
	status, depth := r.base, 0
	for _, m := range r.entries {
		switch {
		case m.status == Moved && values.Within(m.path, path):
			return Moved
		case values.Within(path, m.path) && len(m.path) >= depth:
			status, depth = m.status, len(m.path)
		}
	}
	return status
}

func (r Record) CreateFailed() bool { return r.base == Moved }

func (r Record) WithStatus(path resource.PropertyPath, status Status) Record {
	r.entries = slices.Clone(r.entries)
	r.put(path, status)
	return r
}

func (r Record) Adopt(path resource.PropertyPath) Record {
	r = r.WithStatus(path, Settled)
	if last := len(r.entries) - 1; last >= 0 && r.entries[last].status == Settled {
		r.entries[last].settledByUser = true
	}
	return r
}

func (r Record) Adopted(path resource.PropertyPath) bool {
	return r.Of(path) == Settled && slices.ContainsFunc(r.entries, func(m entry) bool { return m.settledByUser && values.Within(path, m.path) })
}

// Unsettle returns the record with nothing settled at or below path, and whether anything was. What is settled
// holds only for the input that earned it.
func (r Record) Unsettle(path resource.PropertyPath) (Record, bool) {
	if r.Of(path) == Settled {
		return r.WithStatus(path, Absent), true
	}
	found := false
	r.entries = slices.Clone(r.entries)
	for i, m := range r.entries {
		if m.status == Settled && values.Within(m.path, path) {
			r.entries[i], found = entry{path: m.path, status: Absent}, true
		}
	}
	return r, found
}

func (r *Record) put(path resource.PropertyPath, status Status) {
	r.entries = slices.DeleteFunc(r.entries, func(m entry) bool { return values.Within(m.path, path) })
	if status != Moved || r.Of(path) != Moved {
		r.entries = append(r.entries, entry{path: path, status: status})
	}
	if len(r.entries) > maxMarks {
		r.coarsen()
	}
}

// coarsen makes room by giving one entry to the whole of the property that has the most. Unless those all
// agree, it says nothing, which neither hides a change nor ends in a replacement.
func (r *Record) coarsen() {
	counts, most := map[any]int{}, r.entries[0].path[:1]
	for _, m := range r.entries {
		counts[m.path[0]]++
		if counts[m.path[0]] > counts[most[0]] {
			most = m.path[:1]
		}
	}
	if counts[most[0]] == 1 {
		*r = Record{}
		return
	}
	status := Settled
	r.entries = slices.DeleteFunc(r.entries, func(m entry) bool {
		if m.path[0] == most[0] && m.status != Settled {
			status = Absent
		}
		return m.path[0] == most[0]
	})
	r.entries = append(r.entries, entry{path: most, status: status})
}

func (r Record) followingSetElements(before, after resource.PropertyMap) Record {
	followed := Record{base: r.base, read: r.read}
	pairs := map[string][]int{}
	for _, m := range r.entries {
		path, from, to, gone := slices.Clone(m.path), resource.NewProperty(before), resource.NewProperty(after), false
		for i, step := range m.path {
			from, to = values.Plain(from), values.Plain(to)
			if index, ok := step.(int); ok && from.IsArray() && to.IsArray() {
				at := m.path[:i].String()
				if pairs[at] == nil {
					pairs[at] = values.Pair(from.ArrayValue(), to.ArrayValue())
				}
				if index < 0 || index >= len(pairs[at]) {
					// That an element is missing is settled only for as long as no other comes or goes.
					path[i] = len(to.ArrayValue()) + max(0, index-len(pairs[at]))
					resized := m.status == Settled && len(pairs[at]) != len(to.ArrayValue())
					gone = gone || resized
				} else {
					path[i], gone = pairs[at][index], gone || pairs[at][index] < 0
				}
			}
			from, to = values.Child(from, step), values.Child(to, path[i])
		}
		if !gone {
			followed.entries = append(followed.entries, entry{path, m.status, m.settledByUser})
		}
	}
	return followed
}

func (r Record) PathsWith(status Status) []string {
	var paths []string
	for _, m := range r.entries {
		if m.status == status {
			paths = append(paths, m.path.String())
		}
	}
	slices.Sort(paths)
	return paths
}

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
	list(adoptedName, func(m entry) bool { return m.settledByUser })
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

func parseOrAbsent(v resource.PropertyValue) Record {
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
	for _, step := range values.KeysAndIndexes(listed) {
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
