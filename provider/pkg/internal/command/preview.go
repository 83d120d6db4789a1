package command

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func newPreviewCommand(catalog *rules.Catalog) *cobra.Command {
	return commandWithPulumiFlags("preview", catalog, func(d *deployment) error {
		return d.showReport(d.previewAndAssess())
	})
}

func (d *deployment) previewAndAssess() (*plan.Result, error) {
	options, err := d.options()
	if err != nil {
		return nil, err
	}
	request := protocol.Request{ShowsValues: d.showValues || report.IsTerminal(d.cmd.OutOrStdout()) || report.IsTerminal(d.cmd.ErrOrStderr())}
	var renames []string
	if d.renamed == nil && d.args.Values("rename") != nil {
		renames = d.args.Values("rename")
		state, err := options.State()
		if err == nil {
			request.Renames, err = plan.Aliases(renames, state.Resources)
		}
		if err != nil {
			return nil, err
		}
	}
	p, err := d.previewWithEveryGuard(request, options)
	if err != nil {
		return nil, err
	}
	renames = append(renames, slice.Map(d.renamed, plan.Rename.String)...)
	if d.renamed, err = p.Renamed(renames); err != nil {
		return nil, err
	}
	return p.Check(options)
}

// previewWithEveryGuard relies on the project's shims if it can. If a provider turns out to have none, the preview
// is made again. So is one that has failed, since a guard gets past a dry run that collides with the old object.
func (d *deployment) previewWithEveryGuard(request protocol.Request, options plan.Options) (*plan.Preview, error) {
	d.shimsSuffice = plugins.ShimsSuffice(d.project, nil, d.exemptions)
	meanwhile := func() {}
	if d.args.Command == "destroy" || d.args.Values("allow") != nil || options.AllowedByVariable != nil {
		meanwhile = func() { _, _ = options.State() } // The report is sure to ask for it, and has the error.
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for {
		var managing []project.Plugin
		p, err := d.runPreview(request, d.previewArgs(true), d.pulumiOutput(), d.cmd.ErrOrStderr(), meanwhile)
		if err == nil {
			managing, err = p.PluginsManagingResources(options.State)
			if err = cmp.Or(err, plugins.RefuseUnguardable(d.project, managing, d.exemptions)); err != nil {
				return nil, err
			}
		} else if d.shimsSuffice && interrupted.Err() == nil {
			stored, _ := options.State() // The preview's error stands without it.
			managing = stored.Managing()
		}
		if !d.shimsSuffice || plugins.ShimsSuffice(d.project, managing, d.exemptions) {
			return p, err
		}
		d.shimsSuffice = false
		d.cmd.PrintErrln("holdfast: a provider has no shim here, so the preview runs again with a guard before it. `holdfast init` spares you that.")
	}
}

func (d *deployment) options() (plan.Options, error) {
	allow, allowErr := report.ParseAllowList(d.args.Values("allow"))
	options, err := readRulesAndAllowances(d.dir(), allow)
	exempt, exemptErr := project.ReadExemptions(options.Rules.Exempt, d.exemptByFlag)
	d.rulesOfReport, options.Began, options.Args = options.Rules, time.Now(), d.args
	options.State = sync.OnceValues(func() (pulumi.State, error) { return d.cli.StateWithoutSecrets(d.stack) })
	d.exemptions, options.Runtime = exempt, d.project.Runtime
	options.HasGuard = plugins.GuardCheck(d.project, exempt, true)
	return options, cmp.Or(allowErr, err, exemptErr)
}

func (d *deployment) previewArgs(ignoreProtect bool) []string {
	args := []string{"preview"}
	if d.args.Command == "destroy" {
		args = []string{"destroy", "--preview-only"}
	}
	if ignoreProtect && !d.args.IsOn("exclude-protected") { // Pulumi takes only one of the two.
		args = append(args, "--"+pulumi.IgnoreProtect)
	}
	return append(args, d.preview...)
}

// afterFirstEvent calls do once the engine has written an event, and so has read the state, unless ctx ends first.
func afterFirstEvent(ctx context.Context, events string, do func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(50 * time.Millisecond):
		}
		if info, err := os.Stat(events); err == nil && info.Size() > 0 {
			do()
			return
		}
	}
}

var errPreviewFailed = errors.New("the preview failed, so there is no report; Pulumi's output says why")

func (d *deployment) runPreview(request protocol.Request, args []string, stdout, stderr io.Writer, meanwhile func()) (p *plan.Preview, err error) {
	request.Phase = protocol.Preview
	err = inPrivateFolder(func(dir string) error {
		events := filepath.Join(dir, "events.json")
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		go afterFirstEvent(ctx, events, meanwhile)
		code, err := d.runPulumi(request, dir, stdout, stderr, append(args, "--event-log", events)...)
		switch _, statErr := os.Stat(events); {
		case err != nil:
			return err
		case code != 0 && slices.Contains(args, "--"+pulumi.IgnoreProtect):
			return cmp.Or(d.cli.RefuseIfTooOld(), errPreviewFailed) // Only now, since that takes as long as a small preview.
		case code != 0:
			return errPreviewFailed
		case statErr != nil && d.args.IsOn("exclude-protected"):
			p = new(plan.Preview) // Everything is excluded, and Pulumi has not even started the engine.
		default:
			p, err = readPreview(events, nil, d.catalog)
		}
		return err
	})
	return p, err
}
