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
	return asDeployment("up", catalog, func(d *deployment) error {
		if err := d.offerShims(); err != nil {
			return err
		}
		return d.deploy()
	})
}

// deploy reports on what the command would do, gets the approval for that, and has Pulumi do no more.
func (d *deployment) deploy() error {
	if err := d.pin(); err != nil {
		return d.show(nil, err)
	}
	var res *plan.Result
	for again := true; again; again = d.offerRenames(res) {
		var err error
		res, err = d.report()
		err = d.show(res, err)
		if failed := err != nil && !errors.Is(err, exitBlocked); failed || d.args.On("preview-only") {
			return err
		}
	}
	if err := d.findBackupCommands(res.Backups); err != nil {
		return err
	}
	if err := d.approve(d.args.Command, res); err != nil {
		return err
	}
	if err := d.checkUnmoved(); err != nil {
		return err
	}
	if err := d.backUp(res); err != nil {
		return err
	}
	return d.apply(res)
}

// pin finds out which stack is meant, so that the preview and the update are of that one whatever is selected meanwhile.
func (d *deployment) pin() error {
	d.backend = d.cli.Backend()
	if named := cmp.Or(d.stack, os.Getenv("PULUMI_STACK")); named != "" && !d.interactive() {
		d.stack = named
		return nil
	}
	name, err := d.cli.FullName(d.stack)
	if err != nil && d.interactive() && d.cli.Select(d.stack) == nil {
		name, err = d.cli.FullName(d.stack)
	}
	d.stack = name
	if err != nil {
		return cmp.Or(d.cli.CheckVersion(), err)
	}
	return nil
}

// checkUnmoved returns an error if the rules or the backend are no longer those of the report.
func (d *deployment) checkUnmoved() error {
	switch now, err := project.Rules(d.dir()); {
	case err != nil:
		return err
	case now.Sum() != d.rules.Sum():
		return pulumi.ErrRulesChanged
	case d.cli.Backend() != d.backend:
		return errors.New("the login has changed to another backend since the report was made, so nothing was changed")
	}
	return nil
}

func (d *deployment) apply(res *plan.Result) error {
	args := slices.Concat([]string{d.args.Command, "--yes", "--skip-preview"}, d.update)
	if res.IgnoresProtect() {
		args = append(args, "--"+pulumi.IgnoreProtect)
	}
	if message := d.history(res); message != "" {
		args = append(args, "--message="+message)
	}
	signal.Ignore(syscall.SIGHUP) // Pulumi inherits this. It would otherwise die with the terminal, and leave the stack locked.
	gone, returning := res.TakenAlong()
	// The state must be true of what the cloud has deleted by itself, even after a failure.
	err := d.change(res.Request(), d.pulumiOutput(), args)
	if err = cmp.Or(err, d.followUp(gone, "refresh", d.followUpRefresh)); err != nil {
		return err
	}
	return d.followUp(returning, "up", d.followUpUpdate)
}

func (d *deployment) change(request protocol.Request, stdout io.Writer, args []string) error {
	return inPrivateFolder(func(dir string) error {
		code, err := d.guarded(request, dir, stdout, d.cmd.ErrOrStderr(), args...)
		if err == nil && code != 0 {
			return exitCode(code)
		}
		return err
	})
}

// followUp runs Pulumi for resources that have gone with another, and approves nothing.
func (d *deployment) followUp(targets []resource.URN, command string, flags []string) error {
	if targets == nil {
		return nil
	}
	targeting := slice.Map(targets, func(urn resource.URN) string { return "--target=" + string(urn) })
	d.say("running `pulumi %s` for what the cloud deletes with another resource", command)
	return d.change(new(plan.Result).Request(), d.cmd.ErrOrStderr(), slices.Concat([]string{command, "--yes", "--skip-preview"}, flags, targeting))
}

// maxRecorded keeps the message inside what a command line can hold.
const maxRecorded = 100

// history returns the update's message, with what was approved and where its backups are.
func (d *deployment) history(res *plan.Result) string {
	approved, message := res.Approved(), d.args.Value("message")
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
	return strings.TrimSpace(message + recorded("approved", approved) + recorded("backed up", backups))
}

func recorded(title string, entries []string) string {
	if entries == nil {
		return ""
	}
	if more := len(entries) - maxRecorded; more > 0 {
		entries = append(entries[:maxRecorded], "and "+report.Count(more, "other"))
	}
	return " [Holdfast " + title + ": " + prose.Printable(strings.Join(entries, "; ")) + "]"
}

const progressEvery = 30 * time.Second

// findBackupCommands is for before the questions, which a missing command would waste.
func (d *deployment) findBackupCommands(backups []*plan.Backup) error {
	for _, b := range backups {
		if _, err := process.FindCommand(d.rules.Dir, b.Rule.Run[0]); err != nil {
			return prose.Errorf("%s: %v", b.Rule.Source, err)
		}
	}
	return nil
}

// backUp runs the commands one after another, and adds to the report's files where each says that its backup is.
func (d *deployment) backUp(res *plan.Result) error {
	backups := res.Backups
	if backups == nil {
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	revealed, err := d.revealed(backups)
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
		res.BackedUp(b, output)
	}
	return errors.Join(d.writeFiles(viewOf(d.cmd.CommandPath(), res)), d.checkUnmoved())
}

func (d *deployment) revealed(backups []*plan.Backup) ([]*stack.Resource, error) {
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
	ctx, cancel := process.WithRuleTimeout(ctx, b.Rule.Timeout)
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
	return process.RunRecipe(ctx, d.rules.Dir, b.Rule.Run, change)
}

func (d *deployment) say(format string, args ...any) {
	d.cmd.PrintErrln("holdfast: " + prose.Printable(fmt.Sprintf(format, args...)))
}

func newDestroyCommand(catalog *rules.Catalog) *cobra.Command {
	return asDeployment("destroy", catalog, func(d *deployment) error {
		if d.args.Values("rename") != nil {
			return errors.New("--rename is for `holdfast preview` and `holdfast up`")
		}
		return d.deploy()
	})
}
