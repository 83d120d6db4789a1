package plan

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

func TestAChildIsUnknownOnlyWhileSomethingHoldsIt(t *testing.T) {
	const app = "urn:pulumi:prod::shop::acme:x:App::app"
	state := obj{"urn": app, "inputs": obj{"v": plugin.UnknownStringValue}}
	component := obj{"op": "update", "urn": app, "oldState": obj{"urn": app}, "newState": state}
	missing := stepOf("delete", "db", obj{"old.parent": app})
	action := func(guarded bool, allow []string, more ...obj) string {
		o := optionsOf(t, "", allow...)
		o.HasGuard = func(project.Plugin) bool { return guarded }
		p, err := Read(strings.NewReader(stream(append([]obj{component, missing}, more...)...)), catalog)
		require.NoError(t, err)
		res, err := p.Check(o)
		require.NoError(t, err)
		return res.Changes[0].Action
	}
	assert.Equal(t, actionUnknown, action(true, nil))
	assert.Equal(t, opDelete, action(false, nil), "its provider is exempt")
	assert.Equal(t, opDelete, action(true, []string{"**::db"}), "a person has named it")
	assert.Equal(t, opDelete, action(true, nil, stepOf("create", "orders", obj{"new.parent": app})), "it may have been renamed")
}

func TestTheHistoryDoesNotCallAnUnknownStepApproved(t *testing.T) {
	res := Result{Changes: []*change{
		{Action: actionUnknown, Name: "unseen", Destroys: true},
		{Action: actionUnknown, Name: "named", Destroys: true, Allowed: true, AllowedBy: "**::named"},
		{Action: opDelete, Name: "db", Destroys: true},
	}}
	assert.Equal(t, []string{"unknown named (**::named)", "delete db (answered in a terminal)"}, res.ApprovedForHistory())
}
