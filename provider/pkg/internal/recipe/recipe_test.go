//go:build unix

package recipe

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
)

func TestOutputShowsNoValueInAnySpelling(t *testing.T) {
	const secret = "p@ss w'ord\"\nsecond line"
	err := Run(t.Context(), t.TempDir(), []string{"sh", "-c", `
		echo "$HOLDFAST_NEW"; cat; printf %s "$HOLDFAST_NEW" | base64; echo "pin $HOLDFAST_OLD in 1429"
		printf '\033[2Jholdfast: same size: forged\n'; exit 1`,
	}, Change{
		Old: resource.NewProperty(42.0), New: resource.MakeSecret(resource.NewProperty(secret)),
		News: resource.NewPropertyMapFromMap(map[string]any{"nested": []any{map[string]any{"token": "hunter2"}}}),
	})
	require.ErrorContains(t, err, "pin [value] in 1429")
	for _, text := range []string{"p@ss", "second line", "cEBzcyB3", "hunter2", "\x1b"} {
		assert.NotContains(t, err.Error(), text)
	}
	assert.Empty(t, decision.Parse(err.Error()))
}

func TestTheEndOfTheContextEndsTheChildrenToo(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		done <- Run(ctx, dir, []string{"sh", "-c", `(trap '' TERM; exec sleep 1000 > pipe) & wait`}, Change{})
	}()

	child, err := os.Open(pipe)
	require.NoError(t, err)
	cancel()
	require.ErrorIs(t, <-done, context.Canceled)
	_, err = io.ReadAll(child) // It ends when the child does.
	assert.NoError(t, errors.Join(err, child.Close()))
}

func TestACommandIsFoundFromTheProject(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "resize"), []byte("#!/bin/sh\ntest -f resize\n"), 0o700))
	require.NoError(t, Run(t.Context(), dir, []string{"./resize"}, Change{}))
	_, err := Find(dir, "resize")
	assert.ErrorContains(t, err, "write ./resize")
}
