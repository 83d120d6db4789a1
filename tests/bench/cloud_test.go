package bench

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// A tenant is a project of the benchmark's own on the local cloud. It is deleted afterwards with all that it holds.
type tenant struct {
	harness.Cloud
	name, id, network string
}

func newTenant(b *testing.B) *tenant {
	t := &tenant{Cloud: harness.LocalCloud(b), name: "bench-" + strings.ToLower(rand.Text()[:8])}
	t.id = t.create("identity", "/projects", "project", fmt.Sprintf(`"name": %q`, t.name))
	b.Cleanup(t.remove)
	t.Call(http.MethodPut, "identity", fmt.Sprintf("/projects/%s/users/%s/roles/%s", t.id,
		t.Get("identity", "/users?name=admin", "users[0].id"), t.Get("identity", "/roles?name=admin", "roles[0].id")), "")
	t.Call(http.MethodPut, "network", "/v2.0/quotas/"+t.id, `{"quota": {"port": -1, "security_group": -1, "security_group_rule": -1}}`)
	t.network = t.create("network", "/v2.0/networks", "network", fmt.Sprintf(`"project_id": %q`, t.id))
	return t
}

func (t *tenant) create(service, path, kind, fields string) string {
	answer := t.Call(http.MethodPost, service, path, fmt.Sprintf(`{%q: {%s}}`, kind, fields))
	return answer.(map[string]any)[kind].(map[string]any)["id"].(string)
}

func (t *tenant) newGroup() string {
	return t.create("network", "/v2.0/security-groups", "security_group", fmt.Sprintf(`"project_id": %q`, t.id))
}

// newRules makes the rules of one group with one request, and fills in their IDs.
func (t *tenant) newRules(rules []rule) {
	var bodies []string
	for _, r := range rules {
		bodies = append(bodies, fmt.Sprintf(`{"project_id": %q, "security_group_id": %q, "direction": "ingress", "ethertype": "IPv4",
			"protocol": "tcp", "port_range_min": %d, "port_range_max": %[3]d, "remote_ip_prefix": %q}`, t.id, r.group, r.port, prefix))
	}
	answer := t.Call(http.MethodPost, "network", "/v2.0/security-group-rules", `{"security_group_rules": [`+strings.Join(bodies, ",")+`]}`)
	for i, id := range ids(answer.(map[string]any)["security_group_rules"]) {
		rules[i].id = id
	}
}

func ids(list any) []string {
	var found []string
	for _, object := range list.([]any) {
		found = append(found, object.(map[string]any)["id"].(string))
	}
	return found
}

func (t *tenant) remove() {
	for _, kind := range []string{"ports", "networks", "security-groups"} {
		for _, id := range ids(t.Get("network", "/v2.0/"+kind+"?fields=id&project_id="+t.id, strings.ReplaceAll(kind, "-", "_"))) {
			t.Call(http.MethodDelete, "network", "/v2.0/"+kind+"/"+id, "")
		}
	}
	t.Call(http.MethodDelete, "network", "/v2.0/quotas/"+t.id, "")
	t.Call(http.MethodDelete, "identity", "/projects/"+t.id, "")
}

// latency is added to each request, for the network between a user and a cloud.
const latency = 50 * time.Millisecond

// A counter stands in front of Neutron, and notes and delays each request.
type counter struct {
	url string

	mu       sync.Mutex
	requests []string
}

func newCounter(b *testing.B, cloud harness.Cloud) *counter {
	service := cloud.Get("identity", "/services?type=network", "services[0].id").(string)
	// The harness has refused a catalog with any endpoint that is not on loopback.
	neutron, err := url.Parse(cloud.Get("identity", "/endpoints?interface=public&region_id=RegionOne&service_id="+service, "endpoints[0].url").(string))
	require.NoError(b, err)

	c := &counter{}
	server := httptest.NewServer(&httputil.ReverseProxy{Transport: &http.Transport{DisableKeepAlives: true}, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(neutron)
		time.Sleep(latency)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.requests = append(c.requests, r.In.Method+" "+r.In.URL.Path)
	}})
	b.Cleanup(server.Close)
	c.url = server.URL
	return c
}

// take returns the requests since it was last called.
func (c *counter) take() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := c.requests
	c.requests = nil
	return taken
}
