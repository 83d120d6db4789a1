package condition

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type (
	list   = []any
	object = map[string]any
)

// Each group holds spellings of one meaning, and no two groups of a helper mean the same.
var examples = []struct {
	name     string
	helper   func(a, b any) bool
	groups   []list
	unparsed list
}{
	{
		"Size", sameSize,
		[]list{
			{"20G", "20480M", "20g", "20 GiB", " 20.0G ", "020G", "21474836480B"},
			{"1.5T", "1536G"}, {"20000M"}, {"20481M"},
			{"20GB", "20 gb", "20.00GB"}, {"20000MB"}, {"20480MB"},
			{"20Gi", "20480Mi"},
			{"20", 20.0, "20.0"}, {"21474836480"}, {0.5, "0.50"},
			{"16E", "18446744073709551616B"}, {"18446744073709551617B"}, {"0B", "0G"}, {"0.1B"},
		},
		list{"", "G", "-1G", "1,024M", "20Gb", "20Gib", "20X", "1e3", "0x10", "1/2G", "2 0G", math.NaN(), math.Inf(1)},
	},
	{
		"Pairs", samePairs,
		[]list{
			{"cores=2 root-disk=20G", "root-disk=20480M  cores=2", " cores=2\nroot-disk=20G\n"},
			{"cores=2 root-disk=30G"}, {"cores=2"}, {"Cores=2"}, {"cores=2 root-disk="},
			{"a=1,b=2", "b=2, a=1"}, {"a=1;b=2", "b=2; a=1"}, {"a=1 b=2"}, {"a=2 b=1"}, {"a=1 ,b=2"},
			{"tags=x,y mem=1G", "mem=1024M tags=x,y"}, {"tags=y,x mem=1G"},
			{"name=my app,x=1", "x=1,name=my app"},
			{"v=1.1"}, {"v=1.10"}, {"cpu=500m"}, {"cpu=500M"}, {"", " "},
			{list{"a=1", "b=x y=="}, list{"b=x y==", "a=1"}}, {list{}},
		},
		list{"a", "=1", "a=1 b c=2", "a=1 a=1", "a=1,a=2", "a=b=c", `a="x b=1 c=y"`, "a=[x,b=1]", list{"a=1", "a=2"}, list{int64(1)}},
	},
	{
		"Time", sameTime,
		[]list{
			{
				"2030-01-01T00:00:00Z", "2030-01-01T02:00:00+02:00", "2029-12-31T18:30:00-0530",
				"2030-01-01 00:00:00.000z", "2030-01-01T00:00:00-00:00",
			},
			{"2030-01-01T00:00:00+02:00"}, {"2030-01-01T00:00:00.5Z", "2030-01-01T00:00:00.500Z"},
			{"2030-01-01T00:00:00.05Z"}, {"2030-01-01T00:00:00.0000000001Z"},
			{"2030-01-01T00:00:00", "2030-01-01T00:00:00.000000"},
		},
		list{"", "2030-01-01", "2030-02-30T00:00:00Z", "2030-01-01T00:00:00+24:00", "2030-01-01T00:00:00 CET", int64(0)},
	},
	{
		"CIDR", sameCIDR,
		[]list{
			{"2001:db8::/64", "2001:0DB8:0000::/64"}, {"2001:db8::1", "2001:db8:0::1/128"},
			{"10.0.0.5", "10.0.0.5/32"}, {"10.0.0.5/24"}, {"10.0.0.0/24"}, {"10.0.0.0/25"},
			{"::ffff:10.0.0.5"}, {"0.0.0.0/0"}, {"::/0"}, {"fe80::1"},
		},
		list{"", "010.0.0.5", "10.0.0/24", "10.0.0.0/33", "fe80::1%eth0", "fe80::1%eth0/64", "example.com"},
	},
	{
		"JSON", sameJSON,
		[]list{
			{`{"a":1,"b":[true,null]}`, "{ \"b\": [true, null],\n\"\\u0061\": 1.0 }"}, {`{"a":1,"b":[null,true]}`},
			{`100`, `1e2`, `100.00`, `0.1E+3`, `1000e-1`}, {`"100"`}, {`-100`}, {`10`},
			{`9007199254740992`}, {`9007199254740993`}, {`0.1`}, {`0.10000000000000001`},
			{`1e-999999999`, `10e-1000000000`}, {`0`, `0.0e5`}, {`-0`},
			{`{}`}, {`[]`}, {`null`}, {`{"a":null}`}, {`{"0":1}`}, {`[1]`},
		},
		list{
			"", `{`, `{} {}`, `{"a":1,"a":1}`, `[{"a":1,"\u0061":2}]`, `"\ud800"`, "\"\xff\"", `1e99999999999`,
			strings.Repeat("[", 20000) + strings.Repeat("]", 20000), object{},
		},
	},
	{
		"Set", sameSet,
		[]list{
			{list{"a", "b"}, list{"b", "a"}}, {list{"a", "a", "b"}, list{"a", "b", "a"}}, {list{"a", "b", "b"}},
			{list{`a","b`}}, {list{}}, {list{nil}}, {list{"null"}}, {list{"\xff"}}, {list{"\xfe"}},
			{list{1.0}}, {list{"1"}}, {list{1.5}}, {list{float64(1 << 53)}}, {list{float64(1<<53 + 2)}},
			{list{object{"a": true, "b": "x"}, "c"}, list{"c", object{"b": "x", "a": true}}},
			{list{list{"a", "b"}}}, {list{list{"b", "a"}}},
		},
		list{"a,b", object{}},
	},
	{
		"Name", sameName,
		[]list{
			{"West Europe", "westeurope", " WEST\tEUROPE "}, {"west-europe"}, {"West Europe 2"},
			{"École", "école"}, {"ecole"}, {"k", "K"}, {"\u212a"}, {"i", "I"}, {"İ"}, {"ı"}, {"maße"}, {"MASSE"},
		},
		list{"", " ", "\xff", int64(1)},
	},
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			for i, group := range e.groups {
				for j, other := range e.groups {
					for _, a := range group {
						for _, b := range other {
							assert.Equal(t, i == j, e.helper(a, b), "%#v and %#v", a, b)
						}
					}
				}
			}
			for _, value := range append(list{nil, true}, e.unparsed...) {
				assert.False(t, e.helper(value, value), "%.60q", value)
			}
		})
	}
}

func FuzzHelpers(f *testing.F) {
	for _, e := range examples {
		for _, group := range append([]list{e.unparsed}, e.groups...) {
			for _, value := range group {
				first, _ := group[0].(string)
				if text, ok := value.(string); ok && len(text) < 100 {
					f.Add(first, text)
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, x, y string) {
		for _, e := range examples {
			for _, values := range [][2]any{{x, y}, {list{x, y}, list{y, x}}} {
				a, b := values[0], values[1]
				same := e.helper(a, b)
				assert.Equal(t, same, e.helper(b, a), "%s is not symmetric", e.name)
				assert.True(t, !same || e.helper(a, a) && e.helper(b, b), "%s is not reflexive", e.name)
			}
		}
		if sameJSON(x, y) {
			assert.Equal(t, decoded(x), decoded(y))
		}
		if sameName(x, y) {
			assert.True(t, strings.EqualFold(strings.Join(strings.Fields(x), ""), strings.Join(strings.Fields(y), "")))
		}
	})
}

// decoded is the standard library's reading, which is coarser than ours. It is nil if a number overflows.
func decoded(text string) (value any) {
	if json.Unmarshal([]byte(text), &value) != nil {
		return nil
	}
	return value
}
