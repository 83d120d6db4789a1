package losses

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each of these changes something while the question waits.

func TestAYesIsNotForTheObjectThatAColleagueHasPutThere(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	s.Rules(`rules: [{resource: "**::a", then: protect}]`)
	s.Edit("north", "south")
	up := s.inTerminal("up", "--allow", "**::b")
	up.until("type its name: ")
	s.Edit("south", "west")
	s.holdfast("up", "--yes", "--allow", "**::a", "--allow", "**::b").Succeeds()
	theirs := s.ID("a")
	s.Edit("west", "south", "first", "second")
	up.answer("a")
	code, screen := up.end()
	assert.NotZero(t, code, screen)
	assert.Equal(t, []any{true, theirs, "first"}, []any{s.has(theirs), s.ID("a"), s.Output("c", "label")})
}

func TestAYesToForgettingIsNoYesToDeleting(t *testing.T) {
	t.Parallel()
	const db = `db: {type: "native:index:Store", options: {retainOnDelete: true}}`
	s := protected(t, shop, db+"\n"+`table: {type: "native:index:Store"}`)
	id := s.ID("db")
	s.keep(`table: {type: "native:index:Store"}`)
	up := s.inTerminal("up")
	up.until("type its name: ")
	s.keep(`table: {type: "native:index:Store"}, ` + strings.Replace(db, "true", "false", 1))
	s.Up().Succeeds()
	s.keep(`table: {type: "native:index:Store"}`)
	up.answer("db")
	code, screen := up.end()
	assert.NotZero(t, code, screen)
	assert.True(t, s.has(id))
}

func TestAYesIsNotForAnotherBackend(t *testing.T) {
	t.Parallel()
	s, other := deployed(t, threeStores), deployed(t, threeStores)
	backend := s.Getenv("PULUMI_BACKEND_URL")
	s.Stack = s.Without("PULUMI_BACKEND_URL").Through()
	s.Pulumi("login", backend).Succeeds()
	s.Program("{}")
	up := s.inTerminal("up")
	up.until("[y/N] ")
	s.Pulumi("login", other.Getenv("PULUMI_BACKEND_URL")).Succeeds()
	up.answer("y")
	code, screen := up.end()
	assert.Equal(t, 1, code)
	assert.Contains(t, screen, "the login has changed")
	assert.Equal(t, []int{3, 3}, []int{len(s.Resources()), len(other.Resources())})
}

func TestATypedPassphraseIsAskedForByThePreviewAndTheUpdate(t *testing.T) {
	t.Parallel()
	s := deployed(t, "{}")
	if s.Service != nil { // That keeps the secrets itself by default.
		change := s.Command("stack", "change-secrets-provider", "passphrase")
		change.Stdin = strings.NewReader("test\n")
		s.Run(change).Succeeds()
	}
	s.Program(strings.Replace(threeStores, "first", "{fn::secret: first}", 1))
	s.Up().Succeeds()
	a := s.ID("a")
	s.Stack = s.Without("PULUMI_CONFIG_PASSPHRASE").With("TEST_TERM=xterm") // Pulumi asks nothing on a dumb one.
	s.Edit("north", "south")
	up := s.inTerminal("up", "--yes", "--allow", "native:**")
	for _, next := range []string{"Previewing update", "Updating"} {
		up.until("Enter your passphrase")
		up.answer("test")
		up.until(next)
	}
	code, screen := up.end()
	require.Zero(t, code, screen)
	assert.False(t, s.has(a))
}
