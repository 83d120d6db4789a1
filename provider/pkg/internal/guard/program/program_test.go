package program

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/journal"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

func TestARuleSetsTheOptionWhateverIsAllowed(t *testing.T) {
	const whole, narrow = `{resource: "**::db", then: allow}, `, `{resource: "**::db#encoding", then: allow}, `
	for name, c := range map[string]struct {
		rules, allow string
		request      protocol.Request
		want         string
	}{
		"a plain run":                {rules: protectData, want: "a rule's"},
		"a variable left over":       {rules: protectData, allow: "**::db", want: "a rule's"},
		"the command's preview":      {rules: protectData, request: protocol.Request{Phase: protocol.Preview}, want: "a rule's"},
		"an approval":                {rules: protectData, request: protocol.Request{Phase: protocol.Update, Approved: loss.Approvals{prefix + database + "::db": {{MayReplaceOrRemove: true}}}}, want: "a rule's"},
		"an allow for one property":  {rules: narrow + protectData, want: "a rule's"},
		"an allow with a condition":  {rules: `{resource: "**::db", when: "true", then: allow}, ` + protectData, want: "a rule's"},
		"an allow that comes after":  {rules: protectData + ", " + whole, want: "a rule's"},
		"an allow that comes first":  {rules: whole + protectData, want: "nobody's"},
		"a protect with a condition": {rules: `{resource: "**::db", when: "true", then: protect}`, want: "nobody's"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.rules)
			t.Setenv("HOLDFAST_ALLOW", c.allow)
			if c.request.Phase != "" {
				r.ask(c.request)
			}
			require.NoError(t, r.run(registering(custom(database, "db"))))
			assert.Equal(t, c.want, r.protection("db"))
		})
	}
}

func TestOnlyTheProgramsOwnOptionIsInherited(t *testing.T) {
	child := func(name, parent string) *rpc.RegisterResourceRequest {
		req := custom("postgresql:index/role:Role", name)
		req.Parent = prefix + database + "::" + parent
		return req
	}
	own := custom(database, "own")
	own.Protect = new(true)
	for _, remote := range []bool{false, true} { // After a remote component, a transform does the work.
		r := newRig(t, protectData)
		component := &rpc.RegisterResourceRequest{Type: "acme:index:Store", Name: "store", Remote: remote}
		require.NoError(t, r.run(registering(component, custom(database, "db"), child("a", "db"), own, child("b", "own"))))
		assert.Equal(t, remote, r.transform != nil)
		assert.Equal(t, []string{"nobody's", "a rule's", "nobody's", "the program's", "the program's"},
			[]string{r.protection("store"), r.protection("db"), r.protection("a"), r.protection("own"), r.protection("b")})
		assert.Zero(t, r.exports, "an ordinary run reads no state")
	}
}

func TestARenameIsAnAliasOfTheSameType(t *testing.T) {
	r := newRig(t, "")
	r.ask(protocol.Request{Phase: protocol.Preview, Renames: map[string][]resource.URN{"new": {prefix + "postgresql:index/role:Role::old", prefix + database + "::old"}}})
	require.NoError(t, r.run(registering(custom(database, "new"), custom(database, "other"))))
	require.Len(t, r.registered["new"].GetAliases(), 1)
	assert.Equal(t, prefix+database+"::old", r.registered["new"].GetAliases()[0].GetUrn())
	assert.Empty(t, r.registered["other"].GetAliases())
}

func TestARuleThatNeedsAGuardStopsAProviderWithNone(t *testing.T) {
	r := newRig(t, `{resource: "**::*", then: deny}`)
	require.NoError(t, r.run(registering(custom(database, "db"))))
	assert.ErrorContains(t, r.run(registering(custom("acme:index:Thing", "thing"))), "the provider acme is not guarded")
}

func TestIgnoreProtectLetsNothingLeaveUnnamed(t *testing.T) {
	signalling := func(heed bool) func(rpc.ResourceMonitorClient) error {
		return func(monitor rpc.ResourceMonitorClient) error {
			if _, err := monitor.SignalAndWaitForShutdown(context.Background(), &emptypb.Empty{}); heed {
				return err
			}
			return nil
		}
	}
	for name, c := range map[string]struct {
		args, allow string
		program     func(rpc.ResourceMonitorClient) error
		stops       bool
	}{
		"the program ends":              {args: "--ignore-protect", program: registering(), stops: true},
		"it signals its end":            {args: "--ignore-protect", program: signalling(true), stops: true},
		"and overlooks the error":       {args: "--ignore-protect", program: signalling(false), stops: true},
		"a wildcard":                    {args: "--ignore-protect", allow: "**::*", program: registering(), stops: true},
		"it is targeted":                {args: "--ignore-protect --target **::db", program: registering(), stops: true},
		"it is named":                   {args: "--ignore-protect", allow: "**::db", program: signalling(true)},
		"it is registered":              {args: "--ignore-protect", program: registering(custom(database, "db"))},
		"another is targeted":           {args: "--ignore-protect --target **::other", program: registering()},
		"the engine holds it by itself": {program: registering()},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, protectData)
			r.store(database, "db", map[string]any{"retainOnDelete": true})
			r.args += " " + c.args
			t.Setenv("HOLDFAST_ALLOW", c.allow)
			if err := r.run(c.program); c.stops {
				assert.ErrorContains(t, err, "nobody has named the protected db, which --ignore-protect would let leave the stack")
			} else {
				assert.NoError(t, err)
			}
			assert.Equal(t, !c.stops, r.deletes)
			assert.LessOrEqual(t, r.exports, 1)
		})
	}
}

func TestIgnoreProtectNeedsAGuardOrANameForAllThatIsProtected(t *testing.T) {
	for allow, stops := range map[string]bool{"": true, "**::*": true, "**::disk": false} {
		r := newRig(t, protectData)
		r.store("acme:index:Disk", "disk", nil)
		r.args += " --ignore-protect --exclude **::disk"
		t.Setenv("HOLDFAST_ALLOW", allow)
		if err := r.run(registering(custom("acme:index:Disk", "disk"))); stops {
			assert.ErrorContains(t, err, "which no guard would hold")
			assert.Empty(t, r.registered)
		} else {
			assert.NoError(t, err)
		}
	}
}

func TestAnApprovalOfAnotherObjectStopsTheProgramFromStarting(t *testing.T) {
	r := newRig(t, protectData)
	r.store(database, "db", nil)
	r.ask(protocol.Request{Phase: protocol.Update, Approved: loss.Approvals{prefix + database + "::db": {{Object: stack.ObjectIdentity{ID: "older"}, MayReplaceOrRemove: true}}}})
	assert.ErrorContains(t, r.run(registering(custom(database, "db"))), "is not the object that the report showed")
	assert.Empty(t, r.registered)
}

func TestTheGuardsHearOfWhatAProviderWithNoGuardHasMade(t *testing.T) {
	const disk = "acme:index:Disk"
	r := newRig(t, "")
	r.store(disk, "old", map[string]any{"id": "id-new"})
	r.store(disk, "other", nil)
	require.NoError(t, r.run(registering(custom(disk, "new"))))
	require.NoError(t, journal.Open(r, nil, false).View(prefix+disk+"::old", func(s *stack.Stack) error {
		assert.Equal(t, resource.URN(prefix+disk+"::new"), s.PossibleUnguardedTwin(s.CurrentEntry(prefix+disk+"::old")))
		assert.Empty(t, s.PossibleUnguardedTwin(s.CurrentEntry(prefix+disk+"::other")))
		return nil
	}))
}

func TestAnExtensionIsGuardedByItsBasePlugin(t *testing.T) {
	extension, err := proto.Marshal(&rpc.Parameterization{Name: "postgis"})
	require.NoError(t, err)
	req := &rpc.RegisterPackageRequest{Name: "postgresql"}
	req.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, 6, protowire.BytesType), extension))

	r := newRig(t, `{resource: "**::*", then: deny}`)
	require.NoError(t, r.run(func(monitor rpc.ResourceMonitorClient) error {
		_, _ = monitor.RegisterPackage(t.Context(), req) // The rig has no such call.
		return registering(custom("postgis:index:Layer", "roads"))(monitor)
	}))
}

func TestTheTransformTakesInputsThatAreNotUTF8(t *testing.T) {
	r := newRig(t, protectData)
	require.NoError(t, r.run(registering(&rpc.RegisterResourceRequest{Type: "acme:index:Kit", Name: "kit", Remote: true})))
	assert.Equal(t, []byte{3 << 3, 1}, []byte(r.transform.ProtoReflect().GetUnknown()), "accepts_byte_string")
}
