package loss

import (
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

func judgeOf(t *testing.T, own, allow string) Judge {
	parsed, err := rules.Parse("r", []byte("rules:\n- "+strings.ReplaceAll(own, "; ", "\n- ")))
	require.NoError(t, err)
	selectors, err := rules.ParseAllowed(allow)
	require.NoError(t, err)
	return NewJudge(parsed, nil, selectors)
}

const (
	dbURN = resource.URN("urn:pulumi:review-1::shop::postgresql:index/database:Database::db")

	protectData = `{resource: "holdfast:data", then: protect}`
	protectDB   = `{resource: "**::db", then: protect}`
	allowStack  = `{resource: "urn:pulumi:review-*::**", then: allow}`
	unrelated   = `{resource: "**::other", then: protect}`
)

var db = stack.Resource{URN: dbURN}.With(nil, resource.NewPropertyMapFromMap(map[string]any{"name": "scratch", "size": 2}))

func ask(r *stack.Resource, causes ...resource.PropertyPath) Question {
	return Question{Resource: r, Causes: causes, News: resource.NewPropertyMapFromMap(map[string]any{"name": "scratch", "size": 3})}
}

func TestWhoMayDestroyWhat(t *testing.T) {
	for name, c := range map[string]struct {
		rules, allow string
		// want has a letter for each that is so: it is Protected, its Bit is stored, and it may be Deleted, replaced for
		// its Size, or replaced for Any cause.
		want string
	}{
		"nothing":                          {unrelated, "", ""},
		"a wildcard":                       {unrelated, "**::*", "DSA"},
		"a wildcard names nobody":          {protectData, "**::*,postgresql:**,**::d*,postgresql:index:Database", "PB"},
		"its name":                         {protectData + "; " + protectDB, "**::db", "PBDSA"},
		"its URN":                          {protectData, string(dbURN), "PBDSA"},
		"its name and a cause":             {protectData, "**::db#size", "PBS"},
		"its name and any cause":           {protectData, "**::db#*", "PBSA"},
		"the rule's own selector":          {protectData, "holdfast:data", "PBDSA"},
		"that selector for one cause":      {protectData, "holdfast:data#size", "PBS"},
		"the type in its other spelling":   {`{resource: "postgresql:index/database:Database", then: protect}`, "postgresql:index:Database", "PBDSA"},
		"only one of two rules' selectors": {protectData + "; " + protectDB, "holdfast:data", "PB"},
		"both rules' selectors":            {protectData + `; {resource: "postgresql:**", then: protect}`, "holdfast:data,postgresql:**", "PBDSA"},
		"allow before protect":             {allowStack + "; " + protectData, "", "DSA"},
		"allow after protect":              {protectData + "; " + allowStack, "", "PB"},
		"allow for one cause":              {`{resource: "**::db#size", then: allow}; ` + protectData, "", "PBS"},
		"allow for any replacement":        {`{resource: "**::db#*", then: allow}; ` + protectData, "", "PBSA"},
		"allow after deny":                 {`{resource: "**::db", then: deny}; ` + allowStack, "", "D"},
		"allow after another's deny":       {`{resource: "**::db#name", then: deny}; ` + allowStack, "", "DSA"},
		"allow whose condition holds":      {`{resource: "**::db#size", when: "new > old", then: allow}`, "", "S"},
		"allow whose condition is false":   {`{resource: "**::db#size", when: "new < old", then: allow}`, "", ""},
		"allow whose condition fails":      {`{resource: "**::db", when: "olds.missing", then: allow}; ` + protectData, "", "PB"},
		"allow that holds for now":         {`{resource: "**::db", when: "olds.size == 2", then: allow}; ` + protectData, "", "BDSA"},
		"protect whose condition holds":    {`{resource: "**::db", when: "olds.name == 'scratch'", then: protect}`, "**::*", "P"},
		"protect whose condition is false": {`{resource: "**::db", when: "olds.name == 'prod'", then: protect}`, "**::*", "DSA"},
	} {
		g, got := judgeOf(t, c.rules, c.allow), ""
		allows := func(cause resource.PropertyPath) bool { return g.Assess(ask(db, cause)).Allowed() }
		for i, holds := range []bool{g.Assess(ask(db)).Protected(), g.RuleSettingProtectOption(dbURN) != nil, allows(nil), allows(resource.PropertyPath{"size"}), allows(AnyCause)} {
			if holds {
				got += "PBDSA"[i : i+1]
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestAnAllowRuleLiftsNoOtherRefusal(t *testing.T) {
	assert.False(t, judgeOf(t, allowStack, "").Assess(ask(db)).AllowedByPerson)
}

func TestOneEditCannotUnprotectAndDestroy(t *testing.T) {
	stored := *db
	stored.Protect, stored.AdditionalSecretOutputs = true, []string{stack.ProtectMark}
	for allow, want := range map[string]bool{"": false, "**::*": false, "**::db": true} {
		assert.Equal(t, want, judgeOf(t, allowStack+"; "+protectData, allow).Assess(ask(&stored)).Allowed(), allow)
	}
}

func TestARuleOnTheOldNameStillProtects(t *testing.T) {
	renamed := &stack.Resource{URN: dbURN, Progress: stack.Progress{Alias: dbURN + "2"}}
	g := judgeOf(t, `{resource: "**::db2", then: allow}; `+protectDB, "**::*")
	assert.True(t, g.Assess(ask(renamed)).Refused)
}

func TestAnApprovalIsOfOneObjectAndOneLoss(t *testing.T) {
	made := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	stackWith := func(r stack.Resource) *stack.Stack {
		r.URN = dbURN
		return stack.New([]*stack.Resource{&r}, time.Now(), nil)
	}
	shown := stack.Resource{ID: "a", Created: made}
	object := stackWith(shown).All()[0].Object
	for name, c := range map[string]struct {
		approval     Approval
		now          stack.Resource
		goes, starts bool
	}{
		"the same":               {Approval{MayReplaceOrRemove: true, MayDestroy: true}, shown, true, true},
		"only named":             {Approval{}, shown, true, true},
		"another ID":             {Approval{MayReplaceOrRemove: true, MayDestroy: true}, stack.Resource{ID: "b", Created: made}, false, false},
		"made again":             {Approval{MayReplaceOrRemove: true, MayDestroy: true}, stack.Resource{ID: "a", Created: made.Add(time.Second)}, false, false},
		"only to forget":         {Approval{MayReplaceOrRemove: true}, shown, false, true},
		"its old half":           {Approval{MayReplaceOrRemove: true, MayDestroy: true, OldHalfOfEarlierRun: true}, shown, false, true},
		"protected in between":   {Approval{MayReplaceOrRemove: true, MayDestroy: true}, stack.Resource{ID: "a", Created: made, Protect: true}, false, true},
		"protected in the first": {Approval{MayReplaceOrRemove: true, MayDestroy: true, ShownAsProtected: true}, stack.Resource{ID: "a", Created: made, Protect: true}, true, true},
	} {
		j, s := judgeOf(t, unrelated, "**::*"), stackWith(c.now)
		c.approval.Object = object
		j.Approved = Approvals{dbURN: {c.approval}}
		assert.Equal(t, c.goes, !j.AssessDeletion(s, s.All()[0], false, nil).Refused, name)
		assert.Equal(t, c.starts, j.Approved.CheckSameObjects(s) == nil, name)
	}
}
