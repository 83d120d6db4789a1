package provider_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

func TestARenameEndsAsItWouldWithAnAlias(t *testing.T) {
	f, w := newFleet(t, depotContents, ""), table("old", "east", "a", "x")
	w.inputs["label"] = "first"
	require.NoError(t, f.up([]wish{w}))
	w.name = "renamed"
	require.NoError(t, f.up([]wish{w}))
	assert.Zero(t, f.depots["east"].updates, "a pure rename sends nothing")

	w = table("edited", "east", "a", "x")
	w.inputs["label"] = "second"
	require.NoError(t, f.up([]wish{w}))
	assert.Equal(t, "second", f.depots["east"].objects["a/x"]["label"], "the Create alone had left it")
	assert.Len(t, f.state, 1)
}

func TestOneNameInTwoPlacesBlocksNothing(t *testing.T) {
	for _, declarations := range depotDeclarations[:2] {
		f := newFleet(t, declarations, `{resource: "**::kept", then: protect}`)
		stays := []wish{table("kept", "west", "a", "x"), database("far", "west", "a")}
		require.NoError(t, f.up(append(stays, database("near", "east", "a"), table("child", "east", "a", "x"))))
		require.NoError(t, f.up(stays))
		assert.Empty(t, f.depots["east"].objects)
		assert.Len(t, f.depots["west"].objects, 2)
	}
}

func TestAChildOfAnotherProviderIsLookedForThroughTheParents(t *testing.T) {
	for provider, inside := range map[string]bool{"alias": true, "west": false} {
		f, child := newFleet(t, depotDeclarations[0], `{resource: "**::kept", then: protect}`), table("kept", provider, "a", "x")
		require.NoError(t, f.up([]wish{database("db", "east", "a"), child}))
		assert.Equal(t, inside, f.up([]wish{child}) != nil, provider)
	}
}

func TestTwinsThatGoTogetherTakeTheirObject(t *testing.T) {
	for range 50 {
		for _, other := range []string{"east", "alias"} {
			f := newFleet(t, depotDeclarations[0], "")
			require.NoError(t, f.up([]wish{database("one", "east", "a"), database("two", other, "a")}))
			f.start()
			for _, name := range depotProviders {
				_, err := f.plugin(name)
				require.NoError(t, err)
			}
			var group errgroup.Group
			for _, r := range f.condemned(nil) {
				group.Go(func() error { return f.delete(r, false) })
			}
			require.NoError(t, group.Wait())
			require.Empty(t, f.depots["east"].objects)
		}
	}
}

func TestAStateFromBeforeACreateIsNotUsedAfterIt(t *testing.T) {
	f := newFleet(t, depotDeclarations[0], "")
	program := []wish{database("first", "east", "a"), database("second", "east", "b"), database("old", "east", "c")}
	require.NoError(t, f.up(program))
	// The plugin of east hears of nothing but three Deletes, of which only the last comes after the Create of the twin.
	program = []wish{database("first", "alias", "a"), database("second", "alias", "b"), database("new", "alias", "c")}
	program[0].deleteFirst, program[1].deleteFirst = true, true
	require.NoError(t, f.up(program))
	assert.Contains(t, f.depots["east"].objects, "c")
}

func TestASecretIsRevealedOnlyWhereItDecides(t *testing.T) {
	for sealed, reveals := range map[resource.PropertyKey]bool{"label": false, "database": true} {
		for _, shows := range []bool{false, true} {
			f, child := newFleet(t, depotContents, `{resource: "**::kept", then: protect}`), table("kept", "east", "b", "x")
			require.NoError(t, f.up([]wish{database("db", "east", "a"), child}))
			asked := false
			f.shown = func(all []*stack.Resource, showSecrets bool) ([]*stack.Resource, error) {
				asked = asked || showSecrets
				if showSecrets && !shows {
					return nil, errors.New("no passphrase")
				} else if showSecrets {
					return all, nil
				}
				hidden := all[2].Outputs.Map().Copy()
				hidden[sealed] = resource.MakeComputed(resource.NewProperty(""))
				return append(all[:2:2], all[2].With(hidden, hidden)), nil
			}
			err := f.up([]wish{child})
			assert.Equal(t, reveals, asked, sealed)
			assert.Equal(t, reveals && !shows, err != nil, "%s: %v", sealed, err)
		}
	}
}

func TestNothingIsDeletedWithoutTheStacksOwnState(t *testing.T) {
	f := newFleet(t, depotContents, "")
	require.NoError(t, f.up([]wish{database("db", "east", "a")}))
	f.shown = func([]*stack.Resource, bool) ([]*stack.Resource, error) { return nil, nil }
	assert.ErrorContains(t, f.up(nil), "shows a state without this resource")
	assert.Contains(t, f.depots["east"].objects, "a")
}

// crowd is a stack of tables in databases of ten, from which a tenth of the resources then leave: half of them renamed.
func crowd(t testing.TB, size int) (f *fleet, next []wish) {
	f = newFleet(t, depotDeclarations[0], `{resource: "**::kept*", then: protect}`)
	var first []wish
	for i := range size {
		w := table(fmt.Sprint("kept", i), "east", fmt.Sprint("db", i/10), fmt.Sprint("t", i))
		switch i % 10 {
		case 0:
			w = database(fmt.Sprint("db", i), "east", fmt.Sprint("db", i/10))
		case 1:
			w.name = fmt.Sprint("free", i)
		}
		first = append(first, w)
		if i%20 == 1 {
			w.name, w.provider = fmt.Sprint("renamed", i), "alias"
		}
		if i%20 != 11 {
			next = append(next, w)
		}
	}
	require.NoError(t, f.up(first))
	require.Empty(t, f.exports, "a run that deletes nothing reads no state")
	return f, next
}

func TestTheDeletionsOfARunShareOneExport(t *testing.T) {
	f, next := crowd(t, 400)
	require.NoError(t, f.up(next))
	assert.Equal(t, map[string]int{"east": 1}, f.exports)
	assert.Len(t, f.depots["east"].objects, 380)
}

// The time and the memory for each resource stay the same at each size.
func BenchmarkDeletingATenthOfAStack(b *testing.B) {
	for _, size := range []int{1000, 3000, 10000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				b.StopTimer()
				f, next := crowd(b, size)
				f.start()
				for _, w := range next {
					require.NoError(b, f.register(w))
				}
				condemned := f.condemned(next)
				b.StartTimer()
				for _, r := range condemned {
					require.NoError(b, f.delete(r, false))
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/resource")
		})
	}
}

func TestAGuardThatHasEndedStopsADeleteOnlyIfItHadWritten(t *testing.T) {
	for _, wrote := range []bool{false, true} {
		f := newFleet(t, depotDeclarations[0], "")
		require.NoError(t, f.up([]wish{database("far", "west", "a"), database("near", "east", "a")}))
		f.lags = true
		f.start()
		if wrote {
			require.NoError(t, f.register(database("new", "west", "b")))
		}
		require.NoError(t, f.delete(f.state[0], false))
		f.vanish()
		if err := f.delete(f.state[0], false); wrote {
			assert.ErrorContains(t, err, "has ended, and cannot say what it wrote")
		} else {
			assert.NoError(t, err)
		}
		assert.Equal(t, wrote, f.depots["east"].objects["a"] != nil)
	}
}

func TestNoPropertyReachesTheDisk(t *testing.T) {
	f, w := newFleet(t, depotContents, ""), database("db", "east", "a")
	w.inputs["label"] = "hush-hush"
	require.NoError(t, f.up([]wish{w}))
	steps, err := os.ReadFile(filepath.Join(f.dir, "1", "steps"))
	require.NoError(t, err)
	assert.Contains(t, string(steps), `"Op":"create"`)
	assert.NotContains(t, string(steps), "hush")
}

func TestNothingIsDeletedOnceStepsAreMissing(t *testing.T) {
	f := newFleet(t, depotContents, "")
	require.NoError(t, f.up([]wish{database("db", "east", "a")}))
	f.start()
	require.NoError(t, f.register(database("twin", "alias", "a")))
	_, err := f.plugin("east")
	require.NoError(t, errors.Join(err, os.Remove(filepath.Join(f.dir, "2", "steps"))))
	assert.ErrorContains(t, f.delete(f.state[0], false), "steps are missing")
}

func TestAChildThatTheEngineHasWrittenOffIsStillInItsParent(t *testing.T) {
	for name, leave := range map[string]func(child *stack.Resource){
		"deletedWith": func(child *stack.Resource) { child.DeletedWith = database("db", "", "").urn() },
		"retained":    func(child *stack.Resource) { child.RetainOnDelete = true },
	} {
		f := newFleet(t, depotContents, `{resource: "**::kept", then: protect}`)
		require.NoError(t, f.up([]wish{database("db", "east", "a"), table("kept", "east", "a", "x")}))
		f.state[1].PendingReplacement = true
		leave(f.state[1])
		f.start()
		assert.ErrorContains(t, f.delete(f.state[0], true), "would also delete kept", name)
	}
}

func TestAnApprovalOnlyToForgetLetsNoDeleteThrough(t *testing.T) {
	for _, destroys := range []bool{false, true} {
		f := newFleet(t, depotContents, "")
		require.NoError(t, f.up([]wish{database("db", "east", "a")}))
		object := stack.New(f.saved(), time.Now(), nil).CurrentEntry(f.state[0].URN).Object
		f.start("**::db")
		f.vars = f.vars.and(asked(t, f.dir, approving(loss.Approval{Object: object, MayReplaceOrRemove: true, MayDestroy: destroys}, f.state[0].URN)))
		assert.Equal(t, destroys, f.delete(f.state[0], false) == nil)
		assert.Equal(t, destroys, len(f.depots["east"].objects) == 0)
	}
}
