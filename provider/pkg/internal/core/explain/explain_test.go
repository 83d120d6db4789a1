package explain

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

const disk = "urn:pulumi:dev::app::shop:index:Disk::disk"

func zone(c Cause) Cause {
	c.URN, c.Path = disk, resource.PropertyPath{"zone"}
	return c
}

// kinds names each remedy by its variable, its rule's verdict or its command, and "advice" if there is nothing to type.
func kinds(remedies []Remedy) string {
	var all []string
	for _, r := range remedies {
		_, verdict, rule := strings.Cut(strings.TrimSuffix(r.Setting, "}"), "then: ")
		switch {
		case r.Variable != "":
			all = append(all, map[string]string{rules.HatchVariable: "hatch", rules.AdoptVariable: "adopt", rules.AllowVariable: "allow"}[r.Variable])
		case rule:
			all = append(all, strings.Split(verdict, ",")[0])
		case r.Setting != "":
			all = append(all, r.Setting)
		default:
			all = append(all, "advice")
		}
	}
	return strings.Join(all, ", ")
}

func TestOnlyTheRemediesThatCanWorkAreOffered(t *testing.T) {
	for name, c := range map[string]struct {
		cause Cause
		want  string
	}{
		"an edit":                   {Cause{}, "advice, hatch, keep"},
		"another spelling":          {Cause{EquatingHelper: "sameName"}, "same, advice, hatch, keep"},
		"an immutable property":     {Cause{Obstacle: rules.Immutable}, "advice, keep"},
		"a guess at identity":       {Cause{Obstacle: rules.MaybeIdentity}, "advice, keep"},
		"an undeclared provider":    {Cause{Obstacle: rules.Undeclared}, "advice, hatch, keep"},
		"a value the state lacks":   {Cause{Kind: NotInState}, "adopt, hatch, keep"},
		"another than the imported": {Cause{Kind: Differs}, "advice, hatch, keep, adopt"},
		"the same, of identity":     {Cause{Kind: Differs, Obstacle: rules.Identity, AdoptionWouldBeRefused: true}, "advice, keep"},
		"an unknown":                {Cause{Kind: Unknown}, "advice, advice"},
		"a renewal":                 {Cause{Kind: Unexplained}, ""},
		"a resource that is gone":   {Cause{Kind: Gone}, "pulumi refresh"},
	} {
		assert.Equal(t, c.want, kinds(zone(c.cause).RemediesToKeep()), name)
	}
	assert.Contains(t, zone(Cause{}).Unconfirmed(false), rules.AdoptVariable)
	assert.NotContains(t, zone(Cause{AdoptionWouldBeRefused: true}).Unconfirmed(false), rules.AdoptVariable)
}

func TestWhatNeedsAttentionIsAWarning(t *testing.T) {
	c, rule := zone(Cause{}), &rules.Rule{Source: "holdfast.yaml:2"}
	for _, one := range []struct {
		message Message
		outcome rules.Outcome
		warns   bool
		says    string
	}{
		{c.Respelled(), rules.Unchanged, false, "has not changed this value"},
		{c.Unreported(false), rules.Unchanged, true, rules.AdoptVariable},
		{c.Unreported(true), rules.Unchanged, false, "adopted"},
		{c.Same(rule), rules.Same, false, "holdfast.yaml:2"},
		{c.PassedOver(rule, false), rules.Same, true, "no `when`"},
		{c.Stale(), rules.Stale, false, "already has the value"},
		{c.Adopted(true), rules.Adopted, true, "the state has another"},
		{c.Kept(rule), rules.Keep, true, "NOT applied"},
		{c.InPlace("the hatch"), rules.Update, true, "an attempt"},
		{c.Denied("the rule"), rules.Deny, true, rules.AllowVariable},
		{zone(Cause{MayNotReadCloud: true}).Replaced(), rules.Replace, true, "the cloud was not asked"},
	} {
		text := one.message.String()
		assert.True(t, strings.HasPrefix(text, "holdfast: "+string(one.outcome)+" zone: "), text)
		assert.Equal(t, one.warns, one.message.Warn, text)
		assert.Contains(t, text, one.says)
	}
}

func TestARefusalOfManyCausesFitsFiveLines(t *testing.T) {
	var refusals []Message
	for _, property := range []string{"zone", "size", "kind", "tier"} {
		refusals = append(refusals, Cause{URN: disk, Path: resource.PropertyPath{property}}.Denied("the rule"))
	}
	text := Refusal(disk, refusals).Error()
	assert.Len(t, strings.Split(text, "\n"), 5)
	assert.Regexp(t, `(?s)zone.*size.*kind.*tier.*`+rules.AllowVariable+`=[^\n]*$`, text)
}

func TestARefusalOffersARuleForEachCause(t *testing.T) {
	var refusals []Message
	for _, property := range []string{"zone", "size", "kind"} {
		c := Cause{URN: disk, Path: resource.PropertyPath{property}}
		refusals = append(refusals, c.refuse("no.", c.Keep()))
	}
	assert.Regexp(t, `(?s)#zone", then: keep.*#size", then: keep.*#kind", then: keep.*`+rules.AllowVariable, Refusal(disk, refusals).Error())
}

func TestARuleToPasteNamesItsResourceAlone(t *testing.T) {
	const prefix = "urn:pulumi:dev::app::shop:index:Disk::"
	for _, name := range []string{"disk", "db,eu", "*", "a#b", `it's "x"`, "${x}", "end ", "line\nbreak", `back\slash`} {
		c := Cause{URN: resource.URN(prefix + name), Path: resource.PropertyPath{"tags", "a.b"}}
		parsed, err := rules.Parse("f", []byte("rules: ["+c.Keep().Setting+"]"))
		require.NoError(t, err, name)
		sel, err := rules.ParseSelector(c.Selector())
		require.NoError(t, err, name)
		assert.True(t, sel.Covers(c.URN, c.Path), name)

		index := rules.NewIndex(parsed, nil)
		assert.Len(t, index.RulesFor(c.URN), 1, name)
		assert.Len(t, index.RulesFor(resource.URN(strings.Replace(string(c.URN), "dev", "prod", 1))), 1, "it holds in each stack")
		assert.Empty(t, index.RulesFor(prefix+"dbxeu"), name)
	}
}
