package command

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/setup"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

func (d *deployment) interactive() bool {
	return report.IsTerminal(d.cmd.InOrStdin()) && !d.args.IsOn("non-interactive")
}

// ask returns the answer without the space around it. It reads no further than the line, since the rest is Pulumi's.
func ask(cmd *cobra.Command, question report.Line) string {
	cmd.PrintErr(question.String())
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next...) {
		n, _ := cmd.InOrStdin().Read(next)
		if n == 0 {
			cmd.PrintErrln()
		}
		if n == 0 || next[0] == '\n' {
			return strings.TrimSpace(string(line))
		}
	}
}

func isYes(answer string) bool { return slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) }

// offerShims is for a provider that is new to the project. This run guards it in any case, and a plain `pulumi` would not.
func (d *deployment) offerShims() error {
	if d.project.File == "" || !d.interactive() || d.yes() {
		return nil
	}
	plan, names, err := setup.NewProviders(d.project)
	if plan == nil || err != nil {
		return nil // The preview says what is wrong with the project.
	}
	d.cmd.PrintErr(plan)
	if isYes(ask(d.cmd, report.Join("", report.List("Guard a plain pulumi for ", names), report.Say(" too? [y/N] ")))) {
		if err = plan.Apply(); err == nil {
			d.project, err = project.Find(d.dir())
		}
	}
	return err
}

func (d *deployment) offerRenames(res *plan.Result) (accepted []plan.Rename) {
	if !d.interactive() || !d.project.ListsProgramShim() {
		return nil
	}
	for _, r := range res.LikelyRenames() {
		if isYes(ask(d.cmd, report.Say("\nWas %s renamed to %s? Then it keeps all that is in it, in %s. [y/N] ", r.From.Name(), r.To.Name(), string(res.Stack)))) {
			accepted = append(accepted, r)
		}
	}
	return accepted
}

func (d *deployment) getApproval(command string, res *plan.Result) error {
	questions, possible := res.Questions()
	nothingToAsk := possible && len(questions) == 0
	switch {
	case nothingToAsk && d.yes():
		return nil
	case nothingToAsk && !d.interactive():
		return errors.New("there is no terminal to confirm the update in, so nothing was changed; pass --yes")
	case possible && d.interactive() && d.askEachQuestion(command, string(res.Stack), questions):
		return nil
	}
	d.cmd.PrintErrln(d.cmd.CommandPath() + ": nothing was changed")
	return exitBlocked
}

func (d *deployment) askEachQuestion(command, stack string, questions []plan.Question) bool {
	d.cmd.PrintErrln("\nAnswer ? to see Pulumi's details.")
	answer := func(question report.Line) string {
		for {
			if typed := ask(d.cmd, question); typed != "?" {
				return typed
			}
			d.showDetails()
		}
	}
	var rest []report.Line
	for _, q := range questions {
		if !q.Protected {
			rest = append(rest, report.Say(q.Action+" %s", q.Name))
			continue
		}
		typed := answer(report.Say("To "+q.Action+" the protected %s in %s, type its name: ", q.Name, stack))
		if typed != strings.TrimSpace(prose.Printable(q.Name)) {
			return false
		}
	}
	switch {
	case rest != nil:
		return isYes(answer(report.Join(" ", report.Say("In %s,", stack), report.Join("", report.Join(", ", rest...), report.Say("? [y/N] ")))))
	case command == "destroy" && !d.yes():
		return isYes(answer(report.Say("Destroy %s? [y/N] ", stack)))
	}
	return len(questions) > 0 || isYes(answer(report.Say("Update %s? [y/N] ", stack)))
}

func (d *deployment) showDetails() {
	if err := inPrivateFolder(func(dir string) error {
		_, err := d.runPulumi(protocol.Request{Phase: protocol.Preview}, dir, d.cmd.ErrOrStderr(), d.cmd.ErrOrStderr(), append(d.previewArgs(true), "--diff")...)
		return err
	}); err != nil {
		d.say("%v", err)
	}
}
