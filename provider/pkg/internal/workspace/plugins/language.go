package plugins

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// LanguageHost returns the host that Pulumi would start but for the program's shim. It looks where Pulumi does:
// the project's other entries, PATH, beside the CLI, and the plugin cache. workspace.GetPluginPath would look
// beside this executable instead.
func LanguageHost(p *project.Project, runtime string) (string, error) {
	program := project.HostPrefix + runtime
	for _, e := range p.Languages {
		if e.Name == runtime && !e.NamesProgramShim() {
			return exec.LookPath(filepath.Join(e.Dir, program))
		}
	}
	if path, err := exec.LookPath(program); err == nil && !env.IgnoreAmbientPlugins.Value() {
		return path, nil
	}
	if cli, err := filepath.EvalSymlinks(runningCLI()); err == nil && workspace.IsPluginBundled(apitype.LanguagePlugin, runtime) {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(cli), program)); err == nil {
			return path, nil
		}
	}
	plugins, err := workspace.GetPlugins()
	if err != nil {
		return "", err
	}
	if found := workspace.LegacySelectCompatiblePlugin(plugins, workspace.PluginDescriptor{Kind: apitype.LanguagePlugin, Name: runtime}); found != nil {
		return exec.LookPath(filepath.Join(found.Path, program))
	}
	return "", fmt.Errorf("found no %s on PATH, beside the pulumi command or in the plugin cache; run `pulumi plugin install language %s`",
		program, runtime)
}

// runningCLI returns the CLI that started this process, which need not be the one on PATH.
func runningCLI() string {
	if e := pulumi.FindEngine(); e != nil {
		if path, err := (&process.Process{Pid: e.PID}).Exe(); err == nil && programName(path) == pulumi.Name {
			return path
		}
	}
	path, _ := pulumi.Find() // Without one, nothing is beside it.
	return path
}
