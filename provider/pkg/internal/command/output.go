package command

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
)

const exitBlocked exitCode = 2

type outputs struct {
	format     report.Format
	files      reportFiles
	showValues bool
}

type reportFiles []reportFile

type reportFile struct {
	format report.Format
	path   string
}

func (f *reportFiles) Set(value string) error {
	format, path, _ := strings.Cut(value, "=")
	if path == "" {
		return errors.New("it takes FORMAT=FILE, such as markdown=comment.md")
	}
	file := reportFile{path: path}
	err := file.format.Set(format)
	*f = append(*f, file)
	return err
}

type reportView func(showValues bool) report.Report

func viewOf(command string, res *plan.Result) reportView {
	return func(showValues bool) report.Report { return res.Report(command, showValues) }
}

func (o outputs) writeReportOrError(command string, out io.Writer, found reportView, failure error) error {
	if failure != nil {
		// The other formats go to a file or a comment, which must not be left blank.
		found = func(bool) report.Report { return report.OfFailure(command, failure) }
	}
	errs := []error{failure, o.writeFiles(found)}
	readByPerson := o.format == report.Text && report.IsTerminal(out)
	shown := found(o.showValues || readByPerson)
	if failure == nil || o.format != report.Text {
		errs = append(errs, shown.Write(out, o.format))
	}
	if err := errors.Join(errs...); err != nil || shown.Status == report.Passed {
		return err
	}
	return exitBlocked
}

func (o outputs) writeFiles(found reportView) error {
	var errs []error
	for _, file := range o.files {
		var text bytes.Buffer
		errs = append(errs, found(o.showValues).Write(&text, file.format), os.WriteFile(file.path, text.Bytes(), 0o644))
	}
	return errors.Join(errs...)
}

func (o *outputs) addFormatFlag(cmd *cobra.Command) {
	o.format = report.Text
	cmd.Flags().Var(&o.format, "format", "write the report as text, json, markdown or github")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp)))
}

func withFileCheckFlags(cmd *cobra.Command, o *outputs, judge func(args []string, allow *report.AllowList) (reportView, error)) *cobra.Command {
	var selectors []string
	o.addFormatFlag(cmd)
	cmd.Flags().Func("report", "also write it to a file, as `FORMAT=FILE` says (repeatable)", o.files.Set)
	cmd.Flags().StringArrayVar(&selectors, "allow", nil,
		"let what `SELECTOR` names pass: a type or a URN, with * and **, and perhaps #property (repeatable)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("allow", cobra.NoFileCompletions))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var found reportView
		allow, err := report.ParseAllowList(selectors)
		if err == nil {
			found, err = judge(args, allow)
		}
		return o.writeReportOrError(cmd.CommandPath(), cmd.OutOrStdout(), found, err)
	}
	return cmd
}
