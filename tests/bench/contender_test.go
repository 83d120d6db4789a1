package bench

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

var roundsFlag = flag.Int("rounds", 0, "how often to repeat each measurement, in place of the number that fits its size")

// A contender is a command on a stack, and what its runs took.
type contender struct {
	*harness.Stack
	// says is what the command must print, and removed how many resources it deletes.
	command, says string
	removed       int

	wall, cpu, memory sample
}

func (c *contender) measure(b *testing.B) {
	if c.removed > 0 {
		state, program := c.Export(), c.ReadFile("Pulumi.yaml")
		defer func() {
			c.WriteFile("Pulumi.yaml", program)
			c.EditState(func(d *apitype.DeploymentV3) { *d = state })
		}()
		shorter := program
		for _, entry := range regexp.MustCompile(`(?m)^ *copy\d+: .*\n`).FindAllString(program, c.removed) {
			shorter = strings.Replace(shorter, entry, "", 1)
		}
		c.WriteFile("Pulumi.yaml", shorter)
	}
	file := filepath.Join(c.Backend, "meter")
	s := c.Without("GOGC", "GOMEMLIMIT")
	s.Run(s.Exec(harness.Build(b, "./tests/bench/meter"), append([]string{file}, strings.Fields(c.command)...)...)).Succeeds().Says(c.says)
	text, err := os.ReadFile(file)
	require.NoError(b, err)
	var wall, cpu, memory float64
	_, err = fmt.Sscan(string(text), &wall, &cpu, &memory)
	require.NoError(b, err)
	c.wall, c.cpu, c.memory = append(c.wall, wall), append(c.cpu, cpu), append(c.memory, memory)
}

// race measures the two in turn, and prints their row.
func race(b *testing.B, size int, baseline, ours *contender) {
	usual := 9
	if size > 1000 {
		usual = 1
	}
	inTurn(cmp.Or(*roundsFlag, usual), func() { baseline.measure(b) }, func() { ours.measure(b) })
	fmt.Println(row(b.Name(), baseline, ours))
}

// inTurn runs each function once a round. The order rotates, so that none always follows the same other.
func inTurn(rounds int, contenders ...func()) {
	for round := range rounds {
		for i := range contenders {
			contenders[(round+i)%len(contenders)]()
		}
	}
}

func TestContendersTakeTurnsAtGoingFirst(t *testing.T) {
	var order string
	inTurn(3, func() { order += "a" }, func() { order += "b" })
	assert.Equal(t, "abbaab", order)
}

func TestTheMeterCountsAnOrphansTime(t *testing.T) {
	s := harness.New(t)
	// The kernel ends the loop when it has had a second of CPU time, long after its parent has gone.
	s.Run(s.Exec(harness.Build(t, "./tests/bench/meter"), "used", "sh", "-c", "(ulimit -c 0; ulimit -t 1; while :; do :; done) &")).Succeeds()
	var wall, cpu float64
	_, err := fmt.Sscan(s.ReadFile("used"), &wall, &cpu)
	require.NoError(t, err)
	assert.Greater(t, cpu, 0.5)
}
