// Package terminal keeps this program's start-up away from the terminal.
//
// Pulumi's SDK links in Bubble Tea, which asks the terminal for its colours while it initializes. That
// swallows what was typed for the wrapped command, and waits five seconds where nothing answers. It
// does not ask a dumb terminal, so this package calls the terminal dumb until Restore.
//
// The package must import nothing but os. Go then initializes it before os/exec, which sorts later,
// and so before Bubble Tea.
package terminal

import (
	"os"
)

const variable = "TERM"

var original, wasSet = os.LookupEnv(variable)

func init() {
	_ = os.Setenv(variable, "dumb") // It fails only for a malformed name or value.
}

// Restore puts TERM back. A package that imports Pulumi's SDK calls it as it initializes.
func Restore() {
	if wasSet {
		_ = os.Setenv(variable, original)
	} else {
		_ = os.Unsetenv(variable)
	}
}
