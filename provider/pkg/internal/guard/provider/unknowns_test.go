package provider_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
)

func TestAConditionOnAnUnknownIsReadWithCaution(t *testing.T) {
	th := owned(t)
	for rule, want := range map[string]Op{
		`when: 'new == "b"', then: keep`:       Replace,
		`when: 'new == "b"', then: update`:     Replace,
		`when: 'news.note == "x"', then: keep`: Replace,
		`when: 'new == "b"', then: deny`:       Stopped,
		`when: 'old == "a"', then: keep`:       Same,
		`when: 'old == "a"', then: update`:     Update,
		`when: 'old == "other"', then: update`: Replace,
	} {
		assert.Equal(t, want, th.preview(withRules("property: owner, "+rule), props{"owner": unknown()}).Op, rule)
	}
}

func TestAPreviewOfAnUnknownShowsWhatTheUpdatesLookWillUncover(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew(), "zone": forceNew()})
	th.must(nil, props{"owner": "a", "zone": "north"}, Create)
	th.reports["zone"] = "south"
	assert.Equal(t, Replace, th.preview(withRules("property: owner, then: update"), props{"owner": unknown(), "zone": "north"}).Op)
}

func TestAConditionOnAnUnknownSeesWhatTheCloudHasNow(t *testing.T) {
	for now, want := range map[string]Op{"a": Update, "other": Replace, "": Replace} {
		th, rule := owned(t), withRules(`property: owner, when: 'old == "a"', then: update`)
		th.reports["owner"] = now
		assert.Equal(t, want, th.preview(rule, props{"owner": "b"}).Op, "known, over %q", now)
		assert.Equal(t, want, th.preview(rule, props{"owner": unknown()}).Op, "unknown, over %q", now)
	}
}

func TestAKeptUnknownMayTurnOutToBeNoEdit(t *testing.T) {
	for rule, want := range map[string]Op{`when: 'old == "a"', then: keep`: Replace, "then: keep": Update} {
		th := owned(t)
		th.reports = props{"owner": "drifted", "region": "north"}
		for _, owner := range []any{"a", unknown()} {
			assert.Equal(t, want, th.preview(withRules("property: owner, "+rule), props{"owner": owner, "region": "north"}).Op, "%s for %v", rule, owner)
		}
	}
}

func TestAnUnknownHidesNoDriftInItsBlock(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew(), "disk": {
		Type: schema.TypeList, Optional: true, MaxItems: 1,
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{"label": optional(), "zone": forceNew()}},
	}})
	th.must(nil, props{"owner": "a", "disk": props{"label": "x", "zone": "north"}}, Create)
	th.reports = props{"owner": "b", "disk": []any{props{"zone": "south"}}}
	for _, label := range []any{"y", unknown()} {
		th.preview(nil, props{"owner": "b", "disk": props{"label": label, "zone": "north"}})
		assert.Equal(t, []string{"replace disk.zone"}, th.outcomes(), label)
	}
}

func TestAnItemThatTheCloudLostBringsNoBlameOnAPlainUpdate(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"tag": collection(schema.TypeSet, true), "disk": {
		Type: schema.TypeList, Optional: true, MaxItems: 1, ForceNew: true,
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{"label": optional()}},
	}})
	th.must(nil, props{"tags": []any{"a"}, "disk": props{"label": "x"}}, Create)
	th.reports["tag"] = []any{}
	for _, tags := range []any{[]any{"b"}, unknown()} {
		result := th.preview(withRules("property: tags, then: update"), props{"tags": tags, "disk": props{"label": "y"}})
		assert.Equal(t, Update, result.Op, "%v: %v", tags, th.outcomes())
	}
}

func TestAnUnknownInASetHidesNoEditOfItsElement(t *testing.T) {
	th := newThing(t, ruleBlocks(schema.TypeSet, schema.TypeSet))
	th.must(nil, props{"rules": []any{props{"name": "x", "peers": []any{"a", "b"}}}}, Create)
	for _, peers := range []any{[]any{"a", "b"}, []any{"a", unknown()}, unknown()} {
		result := th.preview(withRules("property: 'rules[*].peers', then: update"), props{"rules": []any{props{"name": "y", "peers": peers}}})
		assert.Equal(t, Replace, result.Op, "%v: %v", peers, th.outcomes())
	}
}

func TestAnUnknownItemOfASetMayTakeAnothersPlace(t *testing.T) {
	for rule, want := range map[string]Op{
		"when: 'old != null', then: update": Replace,
		`when: 'old != "b"', then: update`:  Update,
		"when: 'old == null', then: deny":   Stopped,
		"when: 'old != null', then: keep":   Same,
	} {
		th := newThing(t, map[string]*schema.Schema{"tag": collection(schema.TypeSet, true)})
		th.must(nil, props{"tags": []any{"a", "b"}}, Create)
		for _, tag := range []any{"c", unknown()} {
			assert.Equal(t, want, th.preview(withRules("property: 'tags[*]', "+rule), props{"tags": []any{tag, "b"}}).Op, "%s for %v", rule, tag)
		}
	}
}
