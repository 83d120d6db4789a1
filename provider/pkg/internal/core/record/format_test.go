package record

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Users' stacks hold this. Every later release must go on reading it.
const versionOne = `{"version": 1, "create": "succeeded", "read": true, "settled": ["disks[0].zone", "region"],
	"moved": ["tags[\"a.b\"]"], "unproven": ["disks[1].zone"], "accepted": ["disks[1]"]}`

func stored(text string) (State, bool) {
	var record any
	if json.Unmarshal([]byte(text), &record) != nil {
		return State{}, false
	}
	return Open(nil, resource.NewPropertyMapFromMap(map[string]any{values.DeltaKey: map[string]any{"obj": map[string]any{}, "holdfast": record}})), true
}

func TestVersionOneOpensWholeAndIsWrittenBackTheSame(t *testing.T) {
	s, _ := stored(versionOne)
	for text, want := range map[string]Status{
		"region": Settled, "disks[0].zone": Settled, "disks[1].zone": Absent, "disks[1].name": Accepted,
		`tags["a.b"]`: Moved, "tags": Moved, "tags.other": Accepted, "name": Accepted,
	} {
		path, _ := parseStored(text)
		assert.Equal(t, want, s.Record.Of(path), text)
	}
	written, err := json.Marshal(s.OutputsWithRecord().Mappable()[values.DeltaKey])
	require.NoError(t, err)
	assert.JSONEq(t, `{"obj": {}, "holdfast": `+versionOne+`}`, string(written))
}

func TestANewerOrBrokenRecordIsAbsent(t *testing.T) {
	tooMany, _ := json.Marshal(make([]string, maxMarks+1))
	for _, text := range []string{
		`{"version": 2, "settled": ["region"]}`, `{"settled": ["region"]}`, `{"version": "1", "settled": ["region"]}`,
		`{"version": 1, "settled": ["region"], "moved": "region"}`, `{"version": 1, "settled": ["region", 1]}`,
		`{"version": 1, "settled": ["region"], "moved": ["a["]}`, `{"version": 1, "create": "perhaps", "settled": ["region"]}`,
		`{"version": 1, "settled": ["region"], "moved": ` + string(tooMany) + `}`, `[]`, `null`, `"region"`,
	} {
		s, ok := stored(text)
		require.True(t, ok)
		assert.Equal(t, Record{}, s.Record, "%.80s", text)
	}
}

func TestAMoveIsNeverLostInStorage(t *testing.T) {
	odd := resource.PropertyPath{"tags", `ends in \`}
	r := New(Accepted).WithStatus(resource.PropertyPath{"tags"}, Settled).WithStatus(odd, Moved)
	assert.Equal(t, Moved, parseOrAbsent(r.value()).Of(odd))

	for i := range maxMarks + 1 {
		r.put(resource.PropertyPath{fmt.Sprint("p", i)}, Moved)
	}
	assert.Equal(t, Absent, parseOrAbsent(r.value()).Of(odd), "past the limit, nothing passes as settled")
}

func TestAFullRecordGivesUpOnlyItsLargestProperty(t *testing.T) {
	for last, want := range map[Status]Status{Settled: Settled, Moved: Absent} {
		r := New(Accepted).WithStatus(resource.PropertyPath{"zone"}, Moved).WithStatus(resource.PropertyPath{"tags", "first"}, last)
		for i := range maxMarks {
			r.put(resource.PropertyPath{"tags", fmt.Sprint(i)}, Settled)
		}
		r = parseOrAbsent(r.value())
		assert.Equal(t, []Status{want, Moved, Accepted},
			[]Status{r.Of(resource.PropertyPath{"tags", "7"}), r.Of(resource.PropertyPath{"zone"}), r.Of(resource.PropertyPath{"name"})})
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(versionOne)
	f.Add(`{"version": 1, "create": "failed", "settled": ["a[-1]", "[0]", "a[*]", "a[9].b"]}`)
	outputs := func(zones ...any) resource.PropertyMap {
		return resource.NewPropertyMapFromMap(map[string]any{"a": zones, "disks": zones})
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, ok := stored(text)
		if !ok {
			return
		}
		again := parseOrAbsent(s.Record.value())
		for _, m := range s.Record.entries {
			// A map's key can be any text, but a property's name is one that Pulumi can print.
			if s.Record.Of(m.path) == Moved && storable(entry{path: m.path[:1]}) != "" {
				require.Equal(t, Moved, again.Of(m.path))
			}
		}
		s.Outputs = outputs("x", "y")
		require.Equal(t, Moved, s.AfterUpdate(outputs("y", "z")).Record.Of(resource.PropertyPath{"a", 1}))
	})
}
