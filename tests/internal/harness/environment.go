package harness

import (
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

var usersSetting = regexp.MustCompile(`^(?i:(OS|PULUMI|PROVIDER|HOLDFAST|TF|FIXTURE)_.*|.*_proxy)$`)

// scrubbed returns the process's environment without what could steer a test, or send it to the user's own cloud.
func scrubbed() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return usersSetting.MatchString(name)
	})
	// OpenStack clients stop at the first clouds.yaml that they find, and look here first.
	return append(env, "OS_CLIENT_CONFIG_FILE="+os.DevNull, "OS_CLIENT_SECURE_FILE="+os.DevNull)
}

// toMap lets the last entry of a name win, as exec.Cmd does.
func toMap(env []string) map[string]string {
	vars := make(map[string]string, len(env))
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		vars[name] = value
	}
	return vars
}

// checkLoopback refuses any URL that could leave this machine. Tests create and delete resources.
func checkLoopback(address string) error {
	parsed, err := url.Parse(address)
	if err != nil {
		return err
	}
	if ip, err := netip.ParseAddr(parsed.Hostname()); err != nil || !ip.IsLoopback() {
		return fmt.Errorf("tests run on loopback addresses only, not on %q", address)
	}
	return nil
}
