package bench

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func underRun(b *testing.B, s *harness.Stack) *harness.Stack {
	return s.Through(harness.Holdfast(b), "run", "--")
}

// afterInit returns another checkout of the stack's project, in which `holdfast init` has run.
func afterInit(b *testing.B, s *harness.Stack) *harness.Stack {
	checkout := s.With()
	checkout.Dir = b.TempDir()
	require.NoError(b, os.CopyFS(checkout.Dir, os.DirFS(s.Dir)))
	checkout.Run(checkout.Exec(harness.Holdfast(b), "init", "--yes")).Succeeds()
	return checkout
}

// foreign previews Terraform's random provider, through Pulumi's terraform-provider plugin.
func foreign(b *testing.B, results *table) {
	s := harness.Terraform(b, "random").Through().Without("GOGC", "GOMEMLIMIT")
	const entry = "text%d: {type: \"random:index:String\", properties: {length: 8}}\n"
	s.Program(fmt.Sprintf(entry, 0))
	s.Up().Succeeds()
	var program strings.Builder
	model := s.Resource("text0")
	s.EditState(func(d *apitype.DeploymentV3) {
		d.Resources = slices.DeleteFunc(d.Resources, func(r apitype.ResourceV3) bool { return r.Type == model.Type })
		for i := range resources {
			fmt.Fprintf(&program, entry, i)
			model.URN = model.URN.Rename(fmt.Sprint("text", i))
			d.Resources = append(d.Resources, model)
		}
	})
	s.Program(program.String())

	contender := func(wall *sample, s *harness.Stack) func() {
		return func() {
			result := wall.time(s, s.Command("preview")).Succeeds().NeverSays("holdfast: ")
			require.Equal(b, map[string]int{"unchanged": resources + 1}, summary(result.Stdout), result.Text())
		}
	}
	var stock, proxied, shimmed sample
	inTurn(rounds(5), contender(&stock, s), contender(&proxied, underRun(b, s)), contender(&shimmed, afterInit(b, s)))
	results.compare("Preview of 1,000 of terraform-provider-random's, under `holdfast run`", seconds, stock, proxied, 1.05)
	results.compare("The same after `holdfast init`", seconds, stock, shimmed, 1.05)
}

// launch times `holdfast run` until its command's first word.
func launch(b *testing.B, results *table) {
	s := harness.New(b).Without("GOGC", "GOMEMLIMIT")
	for i := range 200 {
		s.Install(fmt.Sprint("cloud", i/4), fmt.Sprintf("1.%d.0", i%4), harness.Stock(b))
	}
	var empty, started sample
	inTurn(rounds(21), func() {
		empty.time(s, s.Command("preview")).Succeeds()
		empty[len(empty)-1] *= 1000
	}, func() {
		cmd := s.Exec(harness.Holdfast(b), "run", "--", "echo", "started")
		stdout, err := cmd.StdoutPipe()
		require.NoError(b, err)
		began := time.Now()
		require.NoError(b, cmd.Start())
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		started = append(started, time.Since(began).Seconds()*1000)
		require.NoError(b, cmd.Wait())
		require.Equal(b, "started\n", line)
	})
	results.compare("`holdfast run` to its command's start with 200 plugins, against an empty preview", milliseconds, empty, started, 0.10)
}
