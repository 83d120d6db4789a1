package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func newUpCommand(catalog *rules.Catalog) *cobra.Command {
	return commandWithPulumiFlags("up", catalog, func(d *deployment) error {
		if err := d.offerShims(); err != nil {
			return err
		}
		return d.reportApproveAndUpdate()
	})
}

func (d *deployment) reportApproveAndUpdate() error {
	if err := d.pinStack(); err != nil {
		return d.showReport(nil, err)
	}
	res, err := d.previewAndAssess()
	err = d.showReport(res, err)
	failed := err != nil && !errors.Is(err, exitBlocked)
	if failed || d.args.IsOn("preview-only") {
		return err
	}
	if accepted := d.offerRenames(res); accepted != nil {
		d.renamed = append(d.renamed, accepted...)
		return d.reportApproveAndUpdate()
	}
	if err := d.findBackupCommands(res.Backups); err != nil {
		return err
	}
	if err := d.getApproval(d.args.Command, res); err != nil {
		return err
	}
	if err := d.checkRulesAndBackendUnchanged(); err != nil {
		return err
	}
	if err := d.runBackupsInTurn(res); err != nil {
		return err
	}
	return d.apply(res)
}

// pinStack finds out which stack is meant, so that the preview and the update are of that one whatever is selected meanwhile.
func (d *deployment) pinStack() error {
	d.backendOfReport = cmp.Or(d.backendOfReport, d.cli.Backend())
	if named := cmp.Or(d.stack, os.Getenv("PULUMI_STACK")); named != "" && !d.interactive() {
		d.stack = named
		return nil
	}
	name, err := d.cli.FullStackName(d.stack)
	if err != nil && d.interactive() && d.cli.SelectInteractively(d.stack) == nil {
		name, err = d.cli.FullStackName(d.stack)
	}
	d.stack = name
	if err != nil {
		return cmp.Or(d.cli.RefuseIfTooOld(), err)
	}
	return nil
}

func (d *deployment) checkRulesAndBackendUnchanged() error {
	switch now, err := project.Rules(d.dir()); {
	case err != nil:
		return err
	case now.Checksum() != d.rulesOfReport.Checksum():
		return pulumi.ErrRulesChanged
	case d.cli.Backend() != d.backendOfReport:
		return errors.New("the login has changed to another backend since the report was made, so nothing was changed")
	}
	return nil
}

func (d *deployment) apply(res *plan.Result) error {
	args := slices.Concat([]string{d.args.Command, "--yes", "--skip-preview"}, d.update)
	if res.IgnoresProtect() {
		args = append(args, "--"+pulumi.IgnoreProtect)
	}
	if message := d.updateMessage(res); message != "" {
		args = append(args, "--message="+message)
	}
	signal.Ignore(syscall.SIGHUP) // Pulumi inherits this. It would otherwise die with the terminal, and leave the stack locked.
	gone, returning := res.TakenAlong()
	// The state must be true of what the cloud has deleted by itself, even after a failure.
	updateErr := d.runUpdate(res.UpdateRequest(), d.pulumiOutput(), args)
	refreshErr := d.runForTakenAlong(gone, "refresh", d.followUpRefresh)
	if err := cmp.Or(updateErr, refreshErr); err != nil {
		return err
	}
	return d.runForTakenAlong(returning, "up", d.followUpUpdate)
}

func (d *deployment) runUpdate(request protocol.Request, stdout io.Writer, args []string) error {
	return inPrivateFolder(func(dir string) error {
		code, err := d.runPulumi(request, dir, stdout, d.cmd.ErrOrStderr(), args...)
		if err == nil && code != 0 {
			return exitCode(code)
		}
		return err
	})
}

func (d *deployment) runForTakenAlong(targets []resource.URN, command string, flags []string) error {
	if targets == nil {
		return nil
	}
	targeting := slice.Map(targets, func(urn resource.URN) string { return "--target=" + string(urn) })
	d.say("running `pulumi %s` for what the cloud deletes with another resource", command)
	return d.runUpdate(new(plan.Result).UpdateRequest(), d.cmd.ErrOrStderr(), slices.Concat([]string{command, "--yes", "--skip-preview"}, flags, targeting))
}

const maxEntriesInMessage = 100

func (d *deployment) updateMessage(res *plan.Result) string {
	approved, message := res.ApprovedForHistory(), d.args.LastValue("message")
	for _, r := range d.renamed {
		approved = append(approved, "rename "+r.From.Name()+" to "+r.To.Name())
	}
	if len(approved) == 0 {
		return message
	}
	if message == "" { // Pulumi would have taken the subject of the commit.
		subject, _ := exec.Command("git", "-C", d.dir(), "log", "-1", "--format=%s").Output()
		message = strings.TrimSpace(string(subject))
	}
	backups := slice.Map(res.Backups, func(b *plan.Backup) string { return b.URN.Name() + ": " + b.Place })
	return strings.TrimSpace(message + messageSuffix("approved", approved) + messageSuffix("backed up", backups))
}

func messageSuffix(title string, entries []string) string {
	if entries == nil {
		return ""
	}
	if more := len(entries) - maxEntriesInMessage; more > 0 {
		entries = append(entries[:maxEntriesInMessage], "and "+report.CountWithNoun(more, "other"))
	}
	return " [Holdfast " + title + ": " + prose.Printable(strings.Join(entries, "; ")) + "]"
}

const progressEvery = 30 * time.Second

// findBackupCommands is for before the questions, which a missing command would waste.
func (d *deployment) findBackupCommands(backups []*plan.Backup) error {
	for _, b := range backups {
		if _, err := process.FindCommand(d.rulesOfReport.Dir, b.Rule.Run[0]); err != nil {
			return prose.PrintableErrorf("%s: %v", b.Rule.Source, err)
		}
	}
	return nil
}

func (d *deployment) runBackupsInTurn(res *plan.Result) error {
	backups := res.Backups
	if backups == nil {
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	revealed, err := d.exportForBackups(backups)
	if err != nil {
		return fmt.Errorf("could not start the backups, so nothing was changed: %w", err)
	}
	for i, b := range backups {
		name := b.Stored.URN.Name()
		d.say("backing up %s (%d of %d), by the rule at %s", name, i+1, len(backups), b.Rule.Source)
		began := time.Now()
		output, err := d.runBackup(ctx, b, revealed[i])
		if err != nil {
			return fmt.Errorf("the backup of %s failed, so nothing was changed: %s%s", prose.Printable(name), prose.Printable(err.Error()), output)
		}
		output = cmp.Or(output, "its command does not say where")
		d.say("backed up %s in %s: %s", name, time.Since(began).Round(time.Second), output)
		res.NoteBackup(b, output)
	}
	return errors.Join(d.writeFiles(viewOf(d.cmd.CommandPath(), res)), d.checkRulesAndBackendUnchanged())
}

func (d *deployment) exportForBackups(backups []*plan.Backup) ([]*stack.Resource, error) {
	isSealed := func(b *plan.Backup) bool { return b.Stored.Outputs.Map().ContainsUnknowns() }
	text, err := d.cli.Export(d.stack, slices.ContainsFunc(backups, isSealed))
	if err != nil {
		return nil, err
	}
	stored, err := stack.Decode(text)
	if err != nil {
		return nil, err
	}
	return slice.MapError(backups, func(b *plan.Backup) (*stack.Resource, error) {
		at := slices.IndexFunc(stored, func(r *stack.Resource) bool {
			return r.URN == b.Stored.URN && r.ID == b.Stored.ID && r.Created.Equal(b.Stored.Created)
		})
		if at < 0 {
			return nil, errors.New(prose.Printable(b.Stored.URN.Name()) + " is not the object that the report showed; run the command again")
		}
		return stored[at], nil
	})
}

func (d *deployment) runBackup(ctx context.Context, b *plan.Backup, r *stack.Resource) (string, error) {
	change := process.Change{URN: r.URN, ID: r.ID, Olds: r.Outputs.Map(), News: b.News}
	if b.Cause != nil {
		change.Property, change.Old, change.New = values.PathString(b.Cause), values.Get(change.Olds, b.Cause), values.Get(b.News, b.Cause)
	}
	ctx, cancel := process.WithRuleOrDefaultTimeout(ctx, b.Rule.Timeout)
	defer cancel()
	go func() {
		for waited := progressEvery; ; waited += progressEvery {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressEvery):
				d.say("the backup of %s has run for %s", r.URN.Name(), waited)
			}
		}
	}()
	return process.RunRecipe(ctx, d.rulesOfReport.Dir, b.Rule.Run, change)
}

func (d *deployment) say(format string, args ...any) {
	d.cmd.PrintErrln("holdfast: " + prose.Printable(fmt.Sprintf(format, args...)))
}

func newDestroyCommand(catalog *rules.Catalog) *cobra.Command {
	return commandWithPulumiFlags("destroy", catalog, func(d *deployment) error {
		if d.args.Values("rename") != nil {
			return errors.New("--rename is for `holdfast preview` and `holdfast up`")
		}
		return d.reportApproveAndUpdate()
	})
}
