package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
)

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
	var found []*stack.Resource
	for _, b := range backups {
		at := slices.IndexFunc(stored, func(r *stack.Resource) bool {
			return r.URN == b.Stored.URN && r.ID == b.Stored.ID && r.Created.Equal(b.Stored.Created)
		})
		if at < 0 {
			return nil, errors.New(prose.Printable(b.Stored.URN.Name()) + " is not the object that the report showed; run the command again")
		}
		found = append(found, stored[at])
	}
	return found, nil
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
