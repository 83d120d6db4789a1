package provider_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// What a provider may declare of its objects. With neither a UID nor an account, Holdfast must often stop.
var depotDeclarations = []string{
	depotContents + "\nuid: ['depot:**#uid']",
	depotContents + "\nuid: ['pulumi:providers:depot#account']",
	depotContents,
}

// A saga is one generated history of a stack: edits of its program, and runs that are targeted, cut short and retried.
type saga struct {
	*fleet
	random  *rand.Rand
	program []wish
	named   []string
	names   int
	log     []string
	// broken has each breach of the promise, and seen counts what the history has come across.
	broken []string
	seen   map[string]int
}

var sagaCount = flag.Uint64("sagas", 150, "how many histories of a stack to generate")

func sagas() uint64 {
	if testing.Short() {
		return *sagaCount / 5
	}
	return *sagaCount
}

func isProtected(r *stack.Resource) bool { return strings.HasPrefix(r.URN.Name(), "kept") }

func draw[T any](s *saga, among ...T) T { return among[s.random.IntN(len(among))] }

func (s *saga) newName() string {
	s.names++
	return fmt.Sprint(draw(s, "kept", "free", "free"), s.names)
}

// edit has few names for objects, so that resources often meet on one.
func (s *saga) edit() {
	fresh := database(s.newName(), draw(s, "east", "east", "alias", "west"), draw(s, "a", "b"))
	fresh.deleteFirst = draw(s, true, false, false)
	if draw(s, true, false) {
		fresh.inputs = props{"database": draw(s, "a", "b"), "name": draw(s, "x", "y")}
	}
	if len(s.program) < 3 {
		s.program = append(s.program, fresh)
		return
	}
	at := s.random.IntN(len(s.program))
	switch w := &s.program[at]; draw(s, "add", "remove", "rename", "move", "replace") {
	case "add":
		s.program = append(s.program, fresh)
	case "remove":
		s.program = slices.Delete(s.program, at, at+1)
	case "rename":
		w.name, w.provider = fresh.name, draw(s, w.provider, fresh.provider)
	case "move":
		w.provider = fresh.provider
	case "replace":
		if (w.inputs["database"] == nil) == (fresh.inputs["database"] == nil) {
			w.inputs = fresh.inputs
		}
	}
}

// deleting holds the cloud's every loss to the promise: no Delete reaches an object that a surviving resource stands for,
// or that has a protected one inside it, unless that one is named too.
func (s *saga) deleting(lost props) {
	target := depotID(lost) == s.now.ID
	for _, r := range s.state {
		if r.PendingReplacement || r.Outputs.Map()["uid"].StringValue() != lost["uid"] {
			continue
		}
		named := slices.Contains(s.named, "**::"+r.URN.Name())
		switch {
		case isProtected(r) && !named:
			s.broken = append(s.broken, fmt.Sprintf("the protected %s was lost with %s", r.URN.Name(), s.now.URN.Name()))
		case target && r != s.now && !r.IsOldHalf && (!named || !s.first):
			s.broken = append(s.broken, fmt.Sprintf("%s was lost with its twin %s", r.URN.Name(), s.now.URN.Name()))
		case !target:
			s.seen["a child went with its parent"]++
		}
	}
}

// run reports whether it came to its end.
func (s *saga) run(target string, steps int) bool {
	s.start(s.named...)
	s.log = append(s.log, fmt.Sprintf("run of %v for %q, %d steps, allowing %v", s.program, target, steps, s.named))
	var todo []func() error
	for _, w := range s.program {
		if target == "" || w.name == target {
			todo = append(todo, func() error { return s.register(w) })
		}
	}
	planned := false
	for ; steps > 0; steps-- {
		if len(todo) == 0 && !planned {
			planned, todo = true, s.deletions(target)
		}
		if len(todo) == 0 {
			return true
		}
		if err := todo[0](); err != nil {
			s.log = append(s.log, "  "+strings.ReplaceAll(strings.Split(err.Error()+"\n", "\n")[1], s.dir, ""))
			for _, kind := range []string{"would also delete", "cannot tell", "which is not"} {
				s.seen[kind] += strings.Count(err.Error(), kind)
			}
			return false
		}
		todo = todo[1:]
	}
	return false
}

func (s *saga) deletions(target string) (todo []func() error) {
	condemned := s.condemned(s.program)
	s.random.Shuffle(len(condemned), func(i, j int) { condemned[i], condemned[j] = condemned[j], condemned[i] })
	for _, r := range condemned {
		if target != "" && r.URN.Name() != target {
			continue
		}
		todo = append(todo, func() error {
			objects := s.depots[providerOf(r)].objects
			err := s.delete(r, false)
			s.seen["handed over"] += count(err == nil && !r.PendingReplacement && objects[r.ID] != nil)
			return err
		})
	}
	return todo
}

// orphans notes each object that no resource has any more.
func (s *saga) orphans() {
	for name, d := range s.depots {
		for id := range d.objects {
			if !slices.ContainsFunc(s.state, func(r *stack.Resource) bool { return r.ID == id && s.depots[providerOf(r)] == d }) {
				s.broken = append(s.broken, id+" of "+name+" is left to nobody")
			}
		}
	}
}

func newSaga(t *testing.T, seed uint64, seen map[string]int, lags, apart bool) *saga {
	s := &saga{random: rand.New(rand.NewPCG(seed, 0)), seen: seen}
	s.fleet = newFleet(t, draw(s, depotDeclarations...), `{resource: "**::kept*", then: protect}`)
	s.lags, s.apart = lags, apart
	return s
}

// live plays one history under a plain `pulumi`, with no protect option.
func (s *saga) live() *saga {
	s.depots["east"].deleting, s.depots["west"].deleting = s.deleting, s.deleting
	defer s.stop()
	for range 12 {
		for range 1 + s.random.IntN(3) {
			s.edit()
		}
		s.named = nil
		target := ""
		for _, r := range s.state {
			if draw(s, true, false, false) {
				s.named = append(s.named, "**::"+r.URN.Name())
			}
			if s.random.IntN(5*len(s.state)) == 0 {
				target = r.URN.Name()
			}
		}
		// The same command is run again, as a CI job is.
		for try, done := 0, false; try < 3 && !done; try++ {
			done = s.run(target, draw(s, 100, 100, 1+s.random.IntN(6)))
			s.seen["retried"] += count(try > 0)
			s.seen["targeted"] += count(target != "")
		}
		s.orphans()
	}
	return s
}

func TestNoDeleteReachesAnObjectThatTheStackNeeds(t *testing.T) {
	seen := map[string]int{}
	for seed := range sagas() {
		current, lagging := newSaga(t, seed, seen, false, false).live(), newSaga(t, seed, seen, true, false).live()
		require.Empty(t, current.broken, "seed %d:\n%s", seed, strings.Join(current.log, "\n"))
		require.Equal(t, current.log, lagging.log, "seed %d: every run ends alike, however old the export", seed)
		require.Empty(t, lagging.broken, "seed %d", seed)
	}
	for _, kind := range []string{
		"handed over", "a child went with its parent", "retried", "targeted", "would also delete", "cannot tell", "which is not",
	} {
		assert.Greater(t, seen[kind], int(sagas()/10), kind)
	}
}

func TestTheHistoriesCatchGuardsThatShareNoSteps(t *testing.T) {
	var broken string
	for seed := range uint64(20) {
		broken += strings.Join(newSaga(t, seed, map[string]int{}, true, true).live().broken, "\n")
	}
	assert.Contains(t, broken, "was lost with its twin")
	assert.Regexp(t, `the protected kept\d+ was lost with free`, broken)
}
