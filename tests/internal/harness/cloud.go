package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Cloud is one region of the local OpenStack, reached behind Pulumi's back.
type Cloud struct {
	t      testing.TB
	region string
	*session
}

type session struct {
	env   []string
	token string
	// endpoints holds each public URL under "<region> <service type>".
	endpoints map[string]string
}

// LocalCloud returns RegionOne of the local cloud, and fails the test if the cloud is down.
func LocalCloud(t testing.TB) Cloud {
	t.Helper()
	s, err := connect()
	require.NoError(t, err, "the local cloud is not usable: run `make cloud-up`")
	return Cloud{t: t, region: "RegionOne", session: s}
}

// In returns another region.
func (c Cloud) In(region string) Cloud {
	c.region = region
	return c
}

// Call sends body, which is JSON or empty, to a service of the catalog, such as "network", and returns the answer.
// It fails the test unless the call succeeds.
func (c Cloud) Call(method, service, path, body string) any {
	c.t.Helper()
	reply, err := send(method, c.url(service, path), c.token, body)
	require.NoError(c.t, err)
	require.Less(c.t, reply.status, 300, "%s %s: %s", method, path, reply.body)
	var answer any
	if len(bytes.TrimSpace(reply.body)) > 0 {
		require.NoError(c.t, json.Unmarshal(reply.body, &answer))
	}
	return answer
}

// Get returns the value at a property path, such as "port.device_id", in the answer to a GET. It is nil if absent.
func (c Cloud) Get(service, path, property string) any {
	c.t.Helper()
	return at(c.t, c.Call(http.MethodGet, service, path, ""), property)
}

// Has reports whether an object exists.
func (c Cloud) Has(service, path string) bool {
	c.t.Helper()
	reply, err := send(http.MethodGet, c.url(service, path), c.token, "")
	require.NoError(c.t, err)
	require.Contains(c.t, []int{http.StatusOK, http.StatusNotFound}, reply.status, "GET %s: %s", path, reply.body)
	return reply.status == http.StatusOK
}

func (c Cloud) url(service, path string) string {
	c.t.Helper()
	require.Contains(c.t, c.endpoints, c.region+" "+service)
	return c.endpoints[c.region+" "+service] + path
}

var connect = sync.OnceValues(func() (*session, error) {
	if _, err := cloudTool("status"); err != nil {
		return nil, err
	}
	script, err := cloudTool("env")
	if err != nil {
		return nil, err
	}
	return login(script)
})

func cloudTool(command string) (string, error) {
	cmd := exec.Command(Root("tools", "cloud", "cloud"), command)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("cloud %s: %w\n%s", command, err, out)
	}
	return string(out), nil
}

// login takes the output of `cloud env`.
func login(script string) (*session, error) {
	s := &session{endpoints: map[string]string{}}
	for line := range strings.Lines(script) {
		if entry, ok := strings.CutPrefix(strings.TrimSpace(line), "export OS_"); ok {
			name, value, _ := strings.Cut(entry, "=")
			s.env = append(s.env, "OS_"+name+"="+strings.Trim(value, "'"))
		}
	}
	vars := toMap(s.env)
	reply, err := send(http.MethodPost, strings.TrimRight(vars["OS_AUTH_URL"], "/")+"/auth/tokens", "", fmt.Sprintf(
		`{"auth": {
			"identity": {"methods": ["password"], "password": {"user": {"name": %q, "password": %q, "domain": {"id": "default"}}}},
			"scope": {"project": {"name": %q, "domain": {"id": "default"}}}}}`,
		vars["OS_USERNAME"], vars["OS_PASSWORD"], vars["OS_PROJECT_NAME"]))
	if err != nil {
		return nil, err
	}
	if reply.status != http.StatusCreated {
		return nil, fmt.Errorf("logging in: %s", reply.body)
	}
	s.token = reply.header.Get("X-Subject-Token")

	var answer struct {
		Token struct {
			Catalog []struct {
				Type      string
				Endpoints []struct{ Interface, Region, URL string }
			}
		}
	}
	if err := json.Unmarshal(reply.body, &answer); err != nil {
		return nil, err
	}
	for _, service := range answer.Token.Catalog {
		for _, endpoint := range service.Endpoints {
			// The provider follows the catalog too.
			if err := checkLoopback(endpoint.URL); err != nil {
				return nil, err
			}
			if endpoint.Interface == "public" {
				s.endpoints[endpoint.Region+" "+service.Type] = strings.TrimRight(endpoint.URL, "/")
			}
		}
	}
	return s, nil
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// An empty Transport uses no proxy.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 3 * time.Minute}

func send(method, url, token, body string) (response, error) {
	if err := checkLoopback(url); err != nil {
		return response{}, err
	}
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Auth-Token", token)
	reply, err := client.Do(request)
	if err != nil {
		return response{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	data, err := io.ReadAll(reply.Body)
	return response{status: reply.StatusCode, header: reply.Header, body: data}, err
}
