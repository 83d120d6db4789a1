//go:build linux

package failures

import (
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/store"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// A stock SDKv2 plugin refuses an update in place. So here the owner is stale, and the description rides along.
func TestUpdateFailsBehindTheProxy(t *testing.T) {
	t.Parallel()
	const reported, unread = "the state holds what the cloud reports", "It could not be read either"
	cases := map[string]struct {
		faults     faults
		note, says string
	}{
		"update-500":       {faults{update: broken}, oldNote, reported},
		"update-401":       {faults{update: unauthorized}, oldNote, reported},
		"update-hangs":     {faults{update: hanging}, oldNote, reported},
		"applied-then-500": {faults{update: {status: http.StatusInternalServerError, applied: true}}, newNote, reported},
		"outage":           {faults{update: broken, readBack: broken}, oldNote, unread},
		"locked-out":       {faults{update: unauthorized, readBack: unauthorized}, oldNote, unread},
	}
	s := deployPorts(t, slices.Collect(maps.Keys(cases))...)
	const heading, limit = `update-hangs: {type: "openstack:networking:Port", options: {`, "customTimeouts: {update: 10s}, "
	s.Edit(heading, heading+limit)
	for name, c := range cases {
		s.handOver(name, newOwner)
		s.neutron.inject(s.ID(name), c.faults)
	}
	stack := s.proxied()
	output := startUp(t, stack, "--continue-on-error").fails()

	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s := s.in(t)
			for p := range c.faults {
				assert.True(t, s.neutron.struck(s.ID(name), p), p)
			}
			assert.Contains(t, about(output, name), "holdfast: stale deviceOwner")
			assert.Contains(t, about(output, name), c.says)
			assert.Equal(t, c.note, s.inCloud(name, "description"))
			assert.Equal(t, c.note, s.Output(name, "description"))
		})
	}
	s.Edit(limit, "")
	s.recovers(stack)
}

// A Plugin Framework provider does update in place behind the proxy. Its fixture has no HTTP and keeps each
// object in a file, so the test puts a pipe there, and answers each opening of it in turn.
func TestReadBackFailsBehindTheProxy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ answer, timeout, says string }{
		"an error":  {answer: "not JSON", timeout: "1h", says: "the cloud failed"},
		"no answer": {timeout: "2s", says: "no answer within 2s (HOLDFAST_READ_TIMEOUT)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.New(t).Through(harness.Holdfast(t), "run", "--")
			cloud := fake.Install(t, s)
			s.Install("pf", fake.Version, harness.Build(t, "./tests/internal/fixture/pf"))
			s.Program(`disk: {type: "pf:index:Volume", properties: {label: first, format: EXT4, tier: cold, zone: north}}`)
			s.Up().Succeeds()
			id := s.ID("disk")
			file := filepath.Join(s.EnvVars()[store.DirVariable], id+".json")
			object, err := os.ReadFile(file)
			require.NoError(t, err)

			s.Edit("cold", "hot")
			require.NoError(t, os.Remove(file))
			require.NoError(t, syscall.Mkfifo(file, 0o600))
			var saved []byte
			served := make(chan error, 1)
			go func() {
				// The update loads the object and saves it, and then comes the read-back.
				loadErr := os.WriteFile(file, object, 0)
				var saveErr, readErr error
				saved, saveErr = os.ReadFile(file)
				if c.answer != "" {
					readErr = os.WriteFile(file, []byte(c.answer), 0)
				}
				served <- errors.Join(loadErr, saveErr, readErr)
			}()
			output := startUp(t, s.With(hatch+"pf:**#tier", offline, readTimeout+c.timeout)).fails()
			require.Contains(t, output, "the update in place of tier was sent, but could not be confirmed")
			assert.Contains(t, output, c.says)
			assert.Equal(t, "cold", s.Output("disk", "tier"))

			require.NoError(t, <-served)
			require.NoError(t, os.Remove(file))
			require.NoError(t, os.WriteFile(file, saved, 0o600))
			s.Keeps("disk").Decides("disk", "stale", "tier")
			assert.Equal(t, "hot", s.Output("disk", "tier"))
			assert.Equal(t, "hot", cloud.Object(id)["tier"])
		})
	}
}
