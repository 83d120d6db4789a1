package plugins

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const (
	overridesVariable = "PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES"
	// overridePrefix matches every source. The group's name tells our value from a user's.
	overridePrefix = "^(?P<holdfast>.*)$="
)

// downloads stands in for every server of plugins, on loopback. A plugin that the CLI fetched itself
// would land in the run's cache with no shim before it. So each request makes another CLI install the
// plugin into the real cache, and puts its shim into the run's. The first CLI then finds the folder
// in place, as when two installs race, and never opens the empty archive that it got.
type downloads struct {
	folder    *folder
	installer pulumi.CLI
	exempt    project.Exemptions
	server    *http.Server
	// prefix has a secret, since anyone on the machine can connect.
	prefix string

	mu     sync.Mutex
	failed map[string]error
}

func interceptDownloads(f *folder, installer pulumi.CLI, exempt project.Exemptions) (*downloads, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	d := &downloads{folder: f, installer: installer, exempt: exempt, prefix: "/" + rand.Text() + "/", failed: map[string]error{}}
	d.server = &http.Server{Handler: d, ReadHeaderTimeout: time.Minute}
	go func() { _ = d.server.Serve(listener) }() // The CLI reports a connection that fails.
	return d, os.Setenv(overridesVariable, overridePrefix+"http://"+listener.Addr().String()+d.prefix+"${holdfast}")
}

func (d *downloads) stopAndExplainFailures() error {
	errs := []error{d.server.Close()}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(d.failed)) {
		errs = append(errs, d.failed[name])
	}
	return errors.Join(errs...)
}

// archive is the server that the CLI meant, and the kind, name and version that it wants from there.
var archive = regexp.MustCompile(`^(.+)/pulumi-([a-z]+)-([^/]+)-v(\d+\.\d+\.\d+[^/]*)-\w+-\w+\.tar\.gz$`)

func (d *downloads) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address, ours := strings.CutPrefix(r.RequestURI, d.prefix)
	match := archive.FindStringSubmatch(address)
	if !ours || match == nil {
		http.NotFound(w, r)
		return
	}
	version, _ := url.QueryUnescape(match[4]) // With none, nothing is found.
	kind, wanted := apitype.PluginKind(match[2]), project.Plugin{Name: match[3], Version: version, Server: match[1]}
	// The default source is more than its address: it falls back on another.
	if wanted.Server == pulumi.DefaultServer+"/pulumi-"+wanted.Name {
		wanted.Server = ""
	}
	if err := d.install(kind, wanted); err != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.failed[wanted.String()] = fmt.Errorf("cannot install the plugin %s: %w", wanted, err)
		http.NotFound(w, r) // After this status the CLI does not try again.
	}
}

func (d *downloads) install(kind apitype.PluginKind, wanted project.Plugin) error {
	if err := d.installer.Install(kind, wanted); err != nil {
		return err
	}
	plugins, err := workspace.GetPluginsFromDir(filepath.Join(d.folder.RealHome, workspace.PluginDir))
	if err != nil {
		return err
	}
	at := slices.IndexFunc(plugins, func(p workspace.PluginInfo) bool {
		return p.Kind == kind && p.Name == wanted.Name && p.Version.String() == wanted.Version
	})
	if at < 0 {
		return errors.New("`pulumi plugin install` did not put it into the plugin cache")
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.folder.disarm(); err != nil {
		return err
	}
	name := filepath.Base(plugins[at].Path)
	final, draft := filepath.Join(d.folder.cache(), name), filepath.Join(d.folder.path, name)
	if _, err := os.Stat(final); err == nil {
		return nil
	}
	// The engine may be looking for it already, and must not find half.
	if err := mirror(draft, plugins[at], d.exempt); err != nil {
		return err
	}
	return os.Rename(draft, final)
}

// installAhead installs what the CLI cannot get through [downloads]: a package from Git, and on a fresh machine a
// plugin that is asked for with no version, as YAML by default does.
func installAhead(cli string, p *project.Project) {
	if env.DisableAutomaticPluginAcquisition.Value() {
		return
	}
	cached, _ := workspace.GetPlugins() // The run itself reports a cache that cannot be read.
	cached = slices.DeleteFunc(cached, func(one workspace.PluginInfo) bool { return one.Kind != apitype.ResourcePlugin })
	fresh := len(cached) == 0 && len(p.Entries) == 0 && len(providersBeforeCache(cli)) == len(providersBesideCLI(cli))
	lacksGit := slices.ContainsFunc(p.GitPluginNames, func(name string) bool {
		return !slices.ContainsFunc(cached, func(one workspace.PluginInfo) bool { return one.Name == name })
	})
	if fresh || lacksGit {
		_ = pulumi.New(cli, p.Root()).InstallForProgram() // The CLI reports what is still missing.
	}
}
