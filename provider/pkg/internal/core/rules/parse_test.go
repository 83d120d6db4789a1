package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func rulesTestdata(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func rulesAsLines(rules Rules) []string {
	var lines []string
	for _, r := range rules.list {
		when := ""
		if r.when != nil {
			when = r.when.String()
		}
		lines = append(lines, strings.Join([]string{
			r.Source, r.Resource.String(), values.PathString(r.Property), when, string(r.Then), r.Reason,
		}, " | "))
	}
	return lines
}

func TestParseRulesAsPeopleSaveThem(t *testing.T) {
	clean := rulesTestdata(t, "holdfast.yaml")
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		return text
	}
	_, body, _ := strings.Cut(clean, "\n")
	for name, text := range map[string]string{
		"clean":            clean,
		"BOM":              "\ufeff" + clean,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"no final newline": strings.TrimSpace(clean),
		"markers":          "---\n" + body + "...\n---\n# nothing more\n",
		"Latin-1 comment":  "# caf\xe9\n" + body,
		"trailing spaces":  strings.ReplaceAll(clean, "\n  - ", "  \n  - "),
	} {
		t.Run(name, func(t *testing.T) {
			rules, err := Parse("f", []byte(text))
			require.NoError(t, err)
			assert.Equal(t, []string{
				"f:7 | shop:compute/server:Server | size | sameSize(old, new) | same | Sizes come back in megabytes",
				"f:12 | shop:compute/server:Server | disks[*].label |  | keep | ",
				`f:14 | shop:compute/server:Server | tags["a.b"] | old != null && new.startsWith(old) | update | `,
				"f:20 | shop:compute:Server | zone | !sameName(old, new) | replace | ",
				"f:23 | **::database |  |  | deny | Holds the orders: ask Zoë first",
			}, rulesAsLines(rules))
		})
	}
}

func TestParseRulesEmpty(t *testing.T) {
	for _, text := range []string{"", "\ufeff", " \n", "# none\n", "---\n", "{}", "null", "rules:", "rules: []", "rules:\n# - x\n"} {
		rules, err := Parse("f", []byte(text))
		require.NoError(t, err, "%q", text)
		assert.Empty(t, rules.list)
	}
}

func TestParseRulesOtherSpellings(t *testing.T) {
	const rule = "rules:\n- resource: a:b:C\n  then: deny\n"
	for _, text := range []string{
		"%YAML 1.2\n---\n" + rule,
		"---\n---\n" + rule,
		"\t\n\t# why\n" + rule + " \t\n",
		"rules: [{resource: a:b:C, then: deny, reason: why not?}]",
		rule + "  reason:\n",
		"{\n\t\"rules\": [\n\t\t{\"resource\":\"a:b:C\",\"then\":\"deny\"}\n\t]\n}",
		"rules: [{resource: 'a:b:C', then: !!str deny}]",
		"x-a: &a {then: deny}\nx-b: &b {then: keep, resource: 'a:b:C'}\nrules:\n- <<: [*a, *b]\n",
		"x-a: &a deny\nrules:\n- then: *a\n  resource: a:b:C\n",
	} {
		rules, err := Parse("f", []byte(text))
		require.NoError(t, err, text)
		require.Len(t, rules.list, 1, text)
		assert.Contains(t, rulesAsLines(rules)[0], " | a:b:C |  |  | deny | ")
	}
}

func TestParseRulesTakesAQuotedKeyAsWritten(t *testing.T) {
	for _, key := range []string{"*.example.com", "it's", `a"b`} {
		rules, err := Parse("f", fmt.Appendf(nil, "rules:\n- resource: a:b:C\n  then: keep\n  property: tags[%q]\n", key))
		require.NoError(t, err, key)
		assert.Equal(t, key, rules.list[0].Property[1])
	}
}

func TestParseRulesReportsEveryFault(t *testing.T) {
	rules, err := Parse("faults.yaml", []byte(rulesTestdata(t, "faults.yaml")))
	require.Error(t, err)
	assert.Empty(t, rules.list)
	assert.Equal(t, rulesTestdata(t, "faults.txt"), err.Error()+"\n")
}

func TestParseRulesNamesTheCause(t *testing.T) {
	const rule = "rules:\n- resource: a:b:C\n  then: deny\n"
	bomb := "x-0: &a0 [x, x]\n"
	mergeBomb := "x-0: &a0 {k: v}\n"
	for i := range 80 {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		mergeBomb += fmt.Sprintf("x-%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
	}
	for _, c := range [][2]string{
		{rule + "  when: !sameSet(old, new)\n", `^f:4: .*in quotes`},
		{rule + "  when: ! sameSet(old, new)\n", `^f:4: .*in quotes`},
		{rule + "  when: !has(olds.a)\n  reason: x\n", `^f:4: .*in quotes`},
		{rule + "  when: !has(olds.a)\n", `^f:4: .*in quotes`},
		{rule + "  when: 'a' in new\n", `^f:4: .*in quotes`},
		{rule + "  when: old > 1 ? true : false\n", `^f:4: .*in quotes`},
		{rule + "  reason: note: ask first\n", `^f:4: .*in quotes`},
		{rule + "  when: old == '\xe9'\n", `^f:4: .*save the file as UTF-8`},
		{rule + "  when: old == ‘a’\n", `^f:4: .*straight quotes`},
		{rule + "  resource: a:b:D\n", `^f:4: the key "resource" is already on line 2`},
		{rule + "  property: specs.hw:*\n", `^f:4: .*"hw:\*" is no pattern.*\["hw:\*"\]`},
		{rule + "  property: tags.**\n", `^f:4: .*no pattern`},
		{"rules:\n- then: keep\n  resource: a:b:C#tags.env*\n", `^f:3: .*no pattern`},
		{rule + "  property: tags.'a'\n", `^f:4: .*would be part of the key`},
		{rule + "  property: tags.\"a\"\n", `^f:4: .*would be part of the key`},
		{rule + rule, `^f:4: the key "rules" is already on line 1`},
		{rule + "---\n---\n" + rule, `^f:6: a second YAML document`},
		{rule + "...\n" + rule, `^f:5: .*document start`},
		{rule + "-\n", `^f:4: a rule must be a mapping, but is empty`},
		{rule + "  \"\\e[2J<{%fg 1%}>\": x\n", `^f:4: unknown key "\\x1b\[2J<\\x7b%`},
		{"rules:\n- resource: **::db\n  then: deny\n", `^f:2: .*in quotes`},
		{rule + "  when: old ==\u00a0new\n", `^f:4: .*no-break space`},
		{"```yaml\n" + rule + "```\n", `^f:1: .*Markdown fence`},
		{"rules:\n\t- resource: a:b:C\n", `^f:2: .*not tabs`},
		{"rules:\n  resource: a:b:C\n", `^f:2: rules must be a list.*dash`},
		{"- resource: a:b:C\n", `^f:1: .*"rules:"`},
		{"rules: &a [*a]", `^f:1: .*its own anchor`},
		{"r\x00u\x00", `^f:1: .*save it as UTF-8`},
		{strings.Repeat("#", MaxFileBytes+1), `^f: .*limit of 1 MiB`},
		{strings.Repeat("[", 100_000), `^f:1: .*max depth`},
		{rule + "  when: &a ! sameSet(old, new)\n", `^f:4: .*in quotes`},
		{rule + "  when: &a # why\n    ! sameSet(old, new)\n", `^f:4: .*in quotes`},
		{"rules: [{reason: Zoë, resource: 'a:b:C', then: deny, when: ! true}]", `^f:1: .*in quotes`},
		{"x-a: '\u2028'\n" + rule + "  when: ! true\n", `in quotes`},
		{"x-a: [" + strings.Repeat("a,", maxExpandedValues) + "]", `^f:1: .*100000 values`},
		{bomb, `^f:\d+: with its aliases expanded[^\n]*$`},
		{mergeBomb, `^f:\d+: with its aliases expanded[^\n]*$`},
		{rule + "  when: " + strings.Repeat("true && ", 600) + "true", `^f:4: .*limited to 4096 bytes`},
		{"rules:\n" + strings.Repeat("- x\n", 500), `\nf:101: .*\nand more: only 100 faults are shown$`},
	} {
		_, err := Parse("f", []byte(c[0]))
		if assert.Error(t, err, "%.100q", c[0]) {
			assert.Regexp(t, c[1], err.Error(), "%.100q", c[0])
		}
	}
}

func TestParseRulesSharesConditions(t *testing.T) {
	rules, err := Parse("f", []byte("rules:\n"+strings.Repeat("- {resource: 'a:b:C', when: old > new, then: deny}\n", 2)))
	require.NoError(t, err)
	assert.Same(t, rules.list[0].when, rules.list[1].when)
}

func FuzzParseRules(f *testing.F) {
	f.Add([]byte(rulesTestdata(f, "holdfast.yaml")))
	f.Add([]byte(rulesTestdata(f, "faults.yaml")))
	f.Add([]byte("%YAML 1.2\n---\n? x-a\n: &a !!str b\nrules: [{resource: '**$shop:**::*#a[0]', then: deny}]"))
	f.Add([]byte("identity: []\nglobal: ['shop:**']\nblank:\n- shop:compute:Server#disks[*].*\n"))
	s := schemaForTests(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = ParseDeclarations("f", data)
		rules, err := Parse("f", data)
		for _, r := range rules.list {
			assert.Contains(t, ruleOutcomes, string(r.Then))
			assert.NotEmpty(t, r.Resource.Pattern())
			assert.True(t, r.Then == Deny || len(r.Property) > 0)
		}
		if err == nil {
			err = checkAgainst(s, rules)
		}
		if err != nil {
			for line := range strings.SplitSeq(err.Error(), "\n") {
				assert.Regexp(t, `^(f(:\d+)?|and more): \PC+$`, line)
			}
		}
	})
}

func BenchmarkParseRules500(b *testing.B) {
	for name, when := range map[string]string{"shared": "sameSize(old, new) # %d", "distinct": "old != null && new > %d"} {
		var text strings.Builder
		text.WriteString("rules:\n")
		for i := range 500 {
			fmt.Fprintf(&text, "- resource: '**::r%d'\n  property: size\n  then: same\n  when: "+when+"\n", i, i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := Parse("f", []byte(text.String()))
				require.NoError(b, err)
			}
		})
	}
}
