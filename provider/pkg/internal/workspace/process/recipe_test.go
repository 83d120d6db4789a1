//go:build unix

package process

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
)

func TestOutputShowsNoValueInAnySpelling(t *testing.T) {
	t.Setenv("API_TOKEN", "swordfish")
	const secret = "p@ss w'ord\"\nsecond line"
	shown, err := RunRecipe(t.Context(), t.TempDir(), []string{"sh", "-c", `
		echo "$HOLDFAST_NEW $API_TOKEN"; cat; printf %s "$HOLDFAST_NEW" | base64; echo "pin $HOLDFAST_OLD in 1429"
		printf '\033[2Jholdfast: same size: forged\n'; exit 1`,
	}, Change{
		Old: resource.NewProperty(42.0), New: resource.MakeSecret(resource.NewProperty(secret)),
		News: resource.NewPropertyMapFromMap(map[string]any{"nested": []any{map[string]any{"token": "hunter2"}}}),
	})
	require.Error(t, err)
	require.Contains(t, shown, "pin [value] in 1429")
	for _, text := range []string{"p@ss", "second line", "cEBzcyB3", "hunter2", "swordfish", "\x1b"} {
		assert.NotContains(t, shown, text)
	}
	assert.NotContains(t, shown, "holdfast: ")
}

func TestOutputShowsNoPartOfAValue(t *testing.T) {
	for secret, printed := range map[string]string{
		"postgresql://me:Tr0ub%zzdor@db/shop": `invalid token: "Tr0ub%zzdor"`,
		"password=correct horseBattery9":      `missing "=" after "horseBattery9"`,
		"Grüße-s3cret":                        `"Gr\u00fc\u00dfe-s3cret"`,
		`a\b"s3cret`:                          `\'a\\\\b"s3cret\'`,
	} {
		shown, err := RunRecipe(t.Context(), t.TempDir(), []string{"sh", "-c", `printf %s "$0"; exit 1`, printed}, Change{New: resource.NewProperty(secret)})
		require.Error(t, err)
		require.Contains(t, shown, "[value]")
		assert.NotRegexp(t, "Tr0ub|zzdor|horse|u00fc|s3cret", shown)
	}
}

func TestTheEndOfTheContextEndsTheChildrenToo(t *testing.T) {
	endsWithItsChild(t, "sh", `(trap '' TERM; exec sleep 1000 > pipe) & wait`)
	endsWithItsChild(t, "bash", `set -m; (trap '' TERM; exec sleep 1000 > pipe) & wait`) // in a group of its own
}

func endsWithItsChild(t *testing.T, shell, script string) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := RunRecipe(ctx, dir, []string{shell, "-c", script}, Change{})
		done <- err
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
	_, err := RunRecipe(t.Context(), dir, []string{"./resize"}, Change{})
	require.NoError(t, err)
	_, err = FindCommand(dir, "resize")
	assert.ErrorContains(t, err, "write ./resize")
}
