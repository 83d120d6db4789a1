package plugins

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// Resolve returns the path of the plugin behind a project's shim: the one that Pulumi would have
// started, and installed if need be, except that Holdfast's own plugin takes the official one's place.
func Resolve(wanted project.Plugin) (string, error) {
	return outsideRun(func() (string, error) { return resolve(wanted) })
}

// Locate is [Resolve], but installs nothing. It returns "" for a plugin that is missing.
func Locate(wanted project.Plugin) (string, error) {
	return outsideRun(func() (string, error) { return locate(wanted) })
}

// environment is held while outsideRun has changed it.
var environment sync.Mutex

func outsideRun(find func() (string, error)) (path string, err error) {
	environment.Lock()
	defer environment.Unlock()
	// Inside a run, the cache and PATH hold shims. The plugin still gets the run's environment, as it may call the CLI.
	for _, variable := range []string{"PATH", homeVariable, overridesVariable} {
		defer func(value string) { err = errors.Join(err, restore(variable, value)) }(os.Getenv(variable))
	}
	if _, err := leaveOuterRun(); err != nil {
		return "", err
	}
	return find()
}

func locate(wanted project.Plugin) (string, error) {
	if path := uncached(wanted.Name); path != "" || wanted.Version == "" {
		return path, nil
	}
	return inCache(wanted)
}

func resolve(wanted project.Plugin) (string, error) {
	path, err := locate(wanted)
	if path != "" || err != nil {
		return path, err
	}
	if env.DisableAutomaticPluginAcquisition.Value() {
		command := "pulumi plugin install resource " + wanted.Name + " " + wanted.Version
		if wanted.Server != "" {
			command += " --server " + explain.Shell(wanted.Server)
		}
		return "", fmt.Errorf("the plugin %s is not installed, and PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION is set; run `%s`", wanted, command)
	}
	if path, err = install(pulumi.New("", "."), wanted); path == "" {
		return "", errors.Join(fmt.Errorf("cannot install the plugin %s", wanted), err)
	}
	return path, nil
}

// install does what the engine skips, since it takes a plugin that the project lists to be installed.
func install(cli pulumi.CLI, wanted project.Plugin) (string, error) {
	if wanted.Server == "" {
		// The program knows the servers of its own plugins. If one of those fails, the default is no substitute.
		failed := cli.InstallForProgram()
		if path, err := inCache(wanted); path != "" || err != nil {
			return path, err
		}
		if failed != nil && strings.Contains(failed.Error(), wanted.Name+"-"+wanted.Version) {
			return "", failed
		}
	}
	if err := cli.Install(apitype.ResourcePlugin, wanted); err != nil {
		return "", err
	}
	return inCache(wanted)
}

// inCache returns "" for a plugin that is not installed.
func inCache(wanted project.Plugin) (string, error) {
	installed, err := pulumi.Installed(wanted.Name)
	if err != nil || len(installed) == 0 {
		return "", err
	}
	dir, ok := installed[project.Plugin{Name: wanted.Name, Version: wanted.Version}]
	if highest := slices.MinFunc(slices.Collect(maps.Keys(installed)), project.Plugin.Compare); highest.IsOwn() && !wanted.IsOwn() {
		dir, ok = installed[highest], true
	}
	if !ok {
		return "", nil
	}
	return programIn(dir, wanted.Name), nil
}

// programIn returns the path that a provider's executable has in a folder, whether or not it is there.
func programIn(dir, name string) string {
	path := filepath.Join(dir, providerPrefix+name)
	if found, err := exec.LookPath(path); err == nil { // Adds the extension on Windows.
		return found
	}
	return path
}
