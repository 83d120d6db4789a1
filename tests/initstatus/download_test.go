package initstatus

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// withServer turns downloads on. The server has the native provider under /own and /default, which stands
// in for Pulumi's own servers, and nothing under /none.
func withServer(t *testing.T) (checkout, string) {
	launcher := "#!/usr/bin/env bash\nexec -a \"$0\" '" + native(t) + "' \"$@\"\n"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/none/") {
			http.NotFound(w, r)
			return
		}
		zipped := gzip.NewWriter(w)
		archive := tar.NewWriter(zipped)
		for name, text := range map[string]string{"pulumi-resource-native": launcher, "from": filepath.Dir(r.URL.Path)} {
			assert.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(text))}))
			_, err := io.WriteString(archive, text)
			assert.NoError(t, err)
		}
		assert.NoError(t, archive.Close())
		assert.NoError(t, zipped.Close())
	}))
	t.Cleanup(server.Close)
	return on(t, harness.New(t)).with("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=", "PULUMI_DISABLE_REGISTRY_RESOLVE=true",
		"PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES=^github://="+server.URL+"/default"), server.URL
}

// uninstall leaves another provider in the cache: with none, a run installs the program's before it starts.
func (c checkout) uninstall() {
	require.NoError(c.t, os.RemoveAll(filepath.Join(c.Home, "plugins")))
	c.Install("other", "1.0.0", native(c.t))
}

func (c checkout) downloadedFrom(version string) string {
	from, err := os.ReadFile(filepath.Join(c.Home, "plugins", "resource-native-v"+version, "from"))
	require.NoError(c.t, err)
	return string(from)
}

func TestAMissingPluginIsInstalledAndThenGuarded(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"run/own", "run/default", "init/own", "init/default", "both/own"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			route, source, _ := strings.Cut(name, "/")
			c, server := withServer(t)
			c.Program(oneStore)
			if source == "own" {
				c.Edit("1.0.0", `1.0.0, pluginDownloadURL: "`+server+`/own"`)
			}
			s := c.underRun()
			prepare := func() {
				if route != "run" {
					c.initUnprotected()
				}
				c.uninstall()
			}
			if route == "init" {
				s = c.Stack
			}

			prepare()
			s.Up().Succeeds()
			assert.Equal(t, "/"+source, c.downloadedFrom("1.0.0"))
			c.uninstall()
			isGuarded(s)

			// After an upgrade only the state asks for the older version, which `pulumi install` leaves out.
			c.Edit("options: {version: 1.0.0", "options: {version: 2.0.0", "  db:", "  new:")
			prepare()
			s.Up().Succeeds()
			assert.Equal(t, "2.0.0", c.servedBy("new"))
			assert.Equal(t, "/"+source, c.downloadedFrom("1.0.0"))
		})
	}
}

func TestAPluginThatCannotBeInstalledIsNamed(t *testing.T) {
	t.Parallel()
	c, server := withServer(t)
	c.uninstall()
	c.Program(strings.Replace(oneStore, "1.0.0", `1.0.0, pluginDownloadURL: "`+server+`/none"`, 1))
	c.underRun().Pulumi("preview").Fails().Says("cannot install the plugin native@1.0.0", "404")
	c.init()
	c.Pulumi("preview").Fails().Says("cannot install the plugin native@1.0.0", "404")
	c.With("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true").Pulumi("preview").Fails().Says("pulumi plugin install resource native 1.0.0")
	c.WriteFile(".holdfast/native@1.0.0/server", server+"/none\n")
	c.With("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true").Pulumi("preview").Fails().Says("native 1.0.0 --server", server+"/none")
	assert.NoDirExists(t, filepath.Join(c.Home, "plugins", "resource-native-v1.0.0"), "the default server is no substitute")
}

func TestDownloadsOfACLIThatGoesRoundItsShim(t *testing.T) {
	t.Parallel()
	c, _ := withServer(t)
	c.Program(oneStore)
	c.underRun().Up().Succeeds()
	c.uninstall()
	c.Through(harness.Holdfast(t), "run", "env", "PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES="+c.EnvVars()["PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES"]).
		Pulumi("preview").Fails().Says("tried to install a plugin where it would have run unguarded")
	isGuarded(c.Through(harness.Holdfast(t), "run", "env"))
}
