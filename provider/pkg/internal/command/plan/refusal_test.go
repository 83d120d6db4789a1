package plan

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const protectDB = `{resource: "**::db", then: protect}`

func TestOnlyTheVariableLiftsProtect(t *testing.T) {
	removed := document(stepOf("delete", "db", nil))
	r := under(t, protectDB, "", removed, "**::db")
	assert.Equal(t, []string{"forbidden by the protect rule at holdfast.yaml:1"}, r.Changes[0].Refusals)
	assert.Equal(t, report.Blocked, r.Status)
	assert.Equal(t, report.Passed, under(t, protectDB, "**::db", removed).Status)
	assert.Equal(t, report.Blocked, under(t, protectDB, "**::db#size", removed).Status)
}

func TestARuleThatARenameLeavesBehindBlocks(t *testing.T) {
	renamed := stream(stepOf("same", "orders", obj{"old.urn": urnOf("db")}))
	found := under(t, protectDB, "", renamed)
	assert.Len(t, found.Orphans, 1)
	_, ok := found.Questions()
	assert.False(t, ok)
	assert.Equal(t, report.Passed, under(t, protectDB, "", renamed, "**::db").Status)
	assert.Equal(t, report.Passed, under(t, `{resource: "cloud:**", then: protect}`, "", renamed).Status)
}

func TestWhatAnUpdateAsksAndWhatItTakesAsApproved(t *testing.T) {
	res := under(t, "", "", stream(
		stepOf("delete", "allowed", nil), stepOf("delete", "retained", obj{"old.retainOnDelete": true}),
		stepOf("replace", "new", with(replacing("size"), obj{"old.urn": urnOf("old")})),
		stepOf("update", "denied", nil), decided("denied", "deny", "size", "no."),
		stepOf("update", "unseen", nil), said("warning", "unseen", unknownConfiguration+"."),
	), "**::allowed")
	urn := func(name string) resource.URN { return resource.URN(urnOf(name)) }
	questions, ok := res.Questions()
	require.True(t, ok)
	assert.Equal(t, []Question{{Action: "replace", Name: "new"}, {Action: "update", Name: "denied"}}, questions)
	of := func(name string, a loss.Approval) []loss.Approval {
		a.Object = objectOf("id-" + name)
		return []loss.Approval{a}
	}
	destroys := loss.Approval{MayReplaceOrRemove: true, MayDestroy: true}
	assert.Equal(t, loss.Approvals{
		urn("allowed"): of("allowed", destroys), urn("retained"): of("retained", loss.Approval{MayReplaceOrRemove: true}),
		urn("new"): of("new", destroys), urn("old"): of("new", destroys), urn("denied"): of("denied", loss.Approval{Updates: []string{"size"}}),
	}, res.UpdateRequest().Approved)
}

func TestAResourceThatItsProviderWasNotAskedAboutBlocks(t *testing.T) {
	r := checked(t, document(stepOf("update", "db", nil), said("warning", "db", unknownConfiguration+".")))
	assert.Equal(t, []any{report.Blocked, actionUnknown}, []any{r.Status, r.Changes[0].Action})
}

func TestDeletedWithIsNoProperty(t *testing.T) {
	r := checked(t, document(stepOf("replace", "server", replacing("size")),
		stepOf("replace", "db", obj{"replaceReasons": []string{"deletedWith"}, "new.deletedWith": urnOf("server")})))
	assert.Equal(t, []cause{{Kind: kindDeletedWith, Parent: resource.URN(urnOf("server"))}}, r.Changes[1].Causes)
}

type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte(e), len(p)/len(e))), nil
}

func TestAHugeValueIsRefusedBeforeItIsHeld(t *testing.T) {
	for start, rest := range map[string]endless{`{"steps": "`: "a", `{"config": [`: `"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",`} {
		text := io.MultiReader(strings.NewReader(start), io.LimitReader(rest, 2*maxValue), iotest.ErrReader(errors.New("read too far")))
		_, err := pulumi.ParseFileOrStdin(pulumi.StdinName, text, func(r io.Reader) (*Preview, error) { return Read(r, catalog) })
		assert.ErrorContains(t, err, "larger than the limit")
	}
}

func TestAYesToAnOldHalfIsNoneToItsSuccessor(t *testing.T) {
	res := under(t, "", "", stream(stepOf("same", "db", nil), stepOf("delete-replaced", "db", obj{"old.id": "old"})))
	assert.Equal(t, loss.Approvals{resource.URN(urnOf("db")): {{Object: objectOf("old"), OldHalfOfEarlierRun: true, MayReplaceOrRemove: true, MayDestroy: true}}}, res.UpdateRequest().Approved)
}

func TestAKeyThatTheGuardNamesIsTheCauseAndItsMapIsNot(t *testing.T) {
	text := stream(stepOf("replace", "db", replacing("keepers")), decided("db", "replace", "keepers.a", "so."))
	assert.Equal(t, report.Passed, under(t, "", "", text, "**::db#keepers.a").Status)
	assert.Equal(t, report.Blocked, under(t, "", "", text, "**::db#keepers.b").Status)
}

func objectOf(id string) stack.ObjectIdentity {
	return stack.ObjectIdentity{ID: id, Created: time.Time{}.UnixMicro()}
}
