package journal

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const urn = "urn:pulumi:test::app::acme:index:Disk::x"

// emptyStack is an engine with its folder.
type emptyStack string

func (emptyStack) Args() pulumi.Args                   { return pulumi.Args{Command: "up"} }
func (e emptyStack) Folder() (string, error)           { return string(e), nil }
func (emptyStack) Export(string, bool) ([]byte, error) { return []byte("{}"), nil }

func TestTwoDeletesThatNeedSecretsBothLearnOfThem(t *testing.T) {
	j := Open(emptyStack(t.TempDir()), nil, false)
	assert.True(t, j.RevealSecrets(urn))
	assert.True(t, j.RevealSecrets(urn))
}

func TestADamagedStepStopsEveryLaterView(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "steps"), []byte("{\n"), 0o600))
	j := Open(emptyStack(dir), nil, false)
	assert.True(t, j.HasProgramsProtectOption(urn))
	assert.ErrorContains(t, j.View(urn, func(*stack.Stack) error { return nil }), "steps are missing")
}
