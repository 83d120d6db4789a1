package record

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// A Status is what the record says of an output.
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
	base  Status // of a path that no mark covers
	marks []mark
	read  bool // a Read has seen every block that the outputs have
}

type mark struct {
	path   resource.PropertyPath
	status Status
}

// New returns a record in which every path has the same status.
func New(base Status) Record { return Record{base: base} }

// Of returns the status of path: moved if anything below it has, or else that of the nearest mark above.
func (r Record) Of(path resource.PropertyPath) Status {
	status, depth := r.base, 0
	for _, m := range r.marks {
		switch {
		case m.status == Moved && values.Within(m.path, path):
			return Moved
		case values.Within(path, m.path) && len(m.path) >= depth:
			status, depth = m.status, len(m.path)
		}
	}
	return status
}

// CreateFailed reports whether nothing can be taken as settled, as after a failed Create.
func (r Record) CreateFailed() bool { return r.base == Moved }

// With returns the record with a new status for path and all below it.
func (r Record) With(path resource.PropertyPath, status Status) Record {
	r.marks = slices.Clone(r.marks)
	r.put(path, status)
	return r
}

func (r *Record) put(path resource.PropertyPath, status Status) {
	if len(r.marks) >= maxMarks {
		// Too much to tell apart: what is not known to be settled must not pass as such.
		*r = Record{base: Moved}
	}
	r.marks = slices.DeleteFunc(r.marks, func(m mark) bool { return values.Within(m.path, path) })
	if status != Moved || r.Of(path) != Moved {
		r.marks = append(r.marks, mark{path, status})
	}
}

// follow carries the marks over to outputs in which the elements of a set may have changed places.
func (r Record) follow(before, after resource.PropertyMap) Record {
	followed := Record{base: r.base, read: r.read}
	pairs := map[string][]int{}
	for _, m := range r.marks {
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
					gone = gone || m.status == Settled && len(pairs[at]) != len(to.ArrayValue())
				} else {
					path[i], gone = pairs[at][index], gone || pairs[at][index] < 0
				}
			}
			from, to = values.Child(from, step), values.Child(to, path[i])
		}
		if !gone {
			followed.marks = append(followed.marks, mark{path, m.status})
		}
	}
	return followed
}
