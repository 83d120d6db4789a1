package plan

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestToGetAnotherObjectInPlaceOfAProtectedOneAsksForItsName(t *testing.T) {
	onlyARuleProtects := obj{"old.protect": false, "new.external": true, "new.id": "other"}
	res := previewed(t, defaults, []obj{stepAs("replace", database, "a", obj{}, obj{}, onlyARuleProtects)})
	questions, _ := res.Questions()
	assert.Equal(t, []Question{{Action: "replace", Name: "a", Protected: true}}, questions)
}

func TestAYesToWhatIsNotFoundLetsNothingBeDestroyed(t *testing.T) {
	res := previewed(t, defaults, []obj{stepAs("refresh", database, "a", obj{}, obj{}), stepAs("create", database, "a", nil, obj{})})
	approvals := res.UpdateRequest().Approved[resource.URN(urnAs(database, "a"))]
	require.Len(t, approvals, 1)
	assert.Equal(t, []bool{true, false}, []bool{approvals[0].MayReplaceOrRemove, approvals[0].MayDestroy})
}

func TestARefusedStepThatIsUnknownIsAskedAboutAsAChange(t *testing.T) {
	res := under(t, "", "", stream(stepOf("update", "a", nil), said("warning", "a", unknownConfiguration+"."), decided("a", "deny", "size", "no.")))
	questions, _ := res.Questions()
	assert.Equal(t, []Question{{Action: "change", Name: "a"}}, questions)
}

func TestExcludeLeavesTheRestOfTheProgramInReach(t *testing.T) {
	res := previewedWith(t, []string{"up", "--exclude", "**::other"}, defaults, []obj{
		stepAs("same", database, "bystander", obj{}, obj{}, obj{"new.protect": true}), stepAs("delete", database, "a", obj{}, nil),
	}, "**::a")
	assert.Equal(t, map[resource.URN]bool{}, res.UpdateRequest().OutOfReach)
}
