package rules

import (
	"errors"
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesFetchTheSchemaOnlyWhereItMatters(t *testing.T) {
	const server, bucket = "shop:compute/server:Server", "shop:storage/bucket:Bucket"
	urn := func(token string) resource.URN { return resource.URN("urn:pulumi:dev::p::" + token + "::x") }
	for name, c := range map[string]struct {
		selector string
		// The run registers a bucket and then a resource of this type, and with ends replaces the bucket.
		second string
		ends   bool
		schema string

		fetches bool
		fault   string
	}{
		"a type in the stack":                 {selector: "shop:compute:Server", second: server, ends: true},
		"a URN in the stack":                  {selector: "**::" + server + "::other", second: server, ends: true},
		"any cause":                           {selector: server + "#*", second: server, ends: true},
		"a type to come":                      {selector: server, second: bucket},
		"a type to come, before a loss":       {selector: server, second: bucket, ends: true, fetches: true},
		"a custom resource":                   {selector: "shop:example.com/v1:Widget", second: "shop:example.com/v1:Widget", ends: true},
		"a custom resource to come":           {selector: "shop:example.com/v1:Bucket", second: server, ends: true, fetches: true},
		"a custom resource's property":        {selector: "shop:example.com/v1:Widget#spec", second: server, ends: true, fetches: true},
		"a lookalike that is there":           {selector: "shop:compute/serverV2:ServerV2", second: "shop:compute/serverV2:ServerV2", ends: true},
		"another version's type":              {selector: "shop:storage:BucketV2", second: server, ends: true, fetches: true},
		"a schema that says nothing":          {selector: "shop:compute:Sever#sise", second: server, ends: true, schema: "{}", fetches: true},
		"a misspelling of what is there":      {selector: "shop:compute:Sever", second: server, fetches: true, fault: "did you mean"},
		"the same with a property":            {selector: "shop:compute:Sever#size", second: server, fetches: true, fault: "did you mean"},
		"a misspelt package":                  {selector: "shopp:compute:Server", second: server, fault: `did you mean "shop:compute:Server"`},
		"another type of a lookalike package": {selector: "shopp:compute:Disk", second: server, ends: true},
		"all of a lookalike package":          {selector: "shopp:**", second: server, ends: true},
		"a wrong module":                      {selector: "shop:storage:Server", second: server, fetches: true, fault: "did you mean"},
		"a URN that ends in the type":         {selector: "**::" + server, second: server, fetches: true, fault: "add ::*"},
		"another misspelling, before a loss":  {selector: "shop:compute:Sever", second: bucket, ends: true, fetches: true, fault: "did you mean"},
		"a misspelt property":                 {selector: server + "#sise", second: bucket, fetches: true, fault: `did you mean "size"`},
	} {
		own, err := Parse("f", fmt.Appendf(nil, "rules: [{resource: %q, then: deny}]", c.selector))
		require.NoError(t, err)
		sel, err := ParseSelector(c.selector)
		require.NoError(t, err)
		for source, check := range map[string]func(SchemaChecker) error{
			"f:1": func(n SchemaChecker) error { return n.Check(own, nil) },
			"VARIABLE": func(n SchemaChecker) error {
				return n.Check(Rules{}, []Scope{{Variable: "VARIABLE", Selectors: Selectors{sel}}})
			},
		} {
			t.Run(name+"/"+source, func(t *testing.T) {
				fetched := false
				n := NewSchemaChecker("shop", func() ([]byte, error) {
					fetched = true
					if c.schema != "" {
						return []byte(c.schema), nil
					}
					return []byte(rulesTestdata(t, "schema.json")), nil
				}, func(resource.URN) []resource.URN { return []resource.URN{urn("shop:storage/bucketV2:BucketV2")} })
				err := errors.Join(check(n), n.CheckResource(urn(bucket), nil, nil), n.CheckResource(urn(c.second), nil, nil))
				if c.ends {
					err = errors.Join(err, n.RefuseMisspeltTypes(urn(bucket)))
				}
				assert.Equal(t, c.fetches, fetched)
				if c.fault == "" {
					assert.NoError(t, err)
				} else {
					assert.ErrorContains(t, err, source+": ")
					assert.ErrorContains(t, err, c.fault)
				}
			})
		}
	}
}
