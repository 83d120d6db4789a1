package bridge

import (
	"context"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A modelCloud holds the truth about objects of one shape, and serves them as an SDKv2 resource.
type modelCloud struct {
	shape   shape
	objects map[string]content

	failCreate, failRead bool
	calls, failedReads   int
}

// stored is what the cloud makes of a value that it is given.
func (f field) stored(v string) string {
	switch {
	case v == "" && f.Fills:
		return filledValue
	case f.Stores == "respells":
		return strings.ToUpper(v)
	case f.Stores == "drops":
		return ""
	}
	return v
}

func (c *modelCloud) resource() *schema.Resource {
	return &schema.Resource{
		Schema: c.shape.schema(), CreateContext: c.create, ReadContext: c.read, UpdateContext: c.update,
		DeleteContext: schema.NoopContext, Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func (c *modelCloud) wanted(d *schema.ResourceData) content {
	return c.shape.decode(func(g group) any { return d.Get(g.Name) })
}

func (c *modelCloud) create(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	c.calls++
	object := c.wanted(d)
	for _, at := range c.shape.slots(object) {
		object.values[at] = c.shape.field(at).stored(object.values[at])
		if c.failCreate && c.shape.field(at).Reports {
			object.values[at] = valueMark + "half-made"
		}
	}
	d.SetId(strconv.Itoa(len(c.objects) + 1))
	c.objects[d.Id()] = object
	if diags := c.report(d); diags != nil || !c.failCreate {
		return diags
	}
	return diag.Errorf("the cloud gave up half way")
}

func (c *modelCloud) read(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	c.calls++
	if c.failRead {
		c.failedReads++
		return diag.Errorf("the cloud does not answer")
	}
	return c.report(d)
}

func (c *modelCloud) report(d *schema.ResourceData) diag.Diagnostics {
	known, shown := c.wanted(d), c.objects[d.Id()].clone()
	for _, at := range c.shape.slots(shown) {
		if !c.shape.field(at).Reports {
			shown.values[at] = known.values[at]
		}
	}
	for i, g := range c.shape {
		if g.nested() || g.Fields[0].Reports {
			if err := d.Set(g.Name, c.shape.encode(shown, i, false)); err != nil {
				return diag.FromErr(err)
			}
		}
	}
	return nil
}

func (c *modelCloud) update(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	c.calls++
	before := c.shape.decode(func(g group) any { old, _ := d.GetChange(g.Name); return old })
	after, object := c.wanted(d), c.objects[d.Id()]
	for i := range c.shape {
		next := object.clone()
		next.keys[i] = after.keys[i]
		for _, at := range c.shape.slots(after) {
			switch f := c.shape.field(at); {
			case at.group != i:
			case !object.has(at):
				next.values[at] = f.stored(after.values[at])
			case before.values[at] == after.values[at] || f.OnUpdate == "ignores":
			case f.OnUpdate == "rejects":
				return diag.Errorf("the cloud refuses to change %s", f.Name)
			default:
				next.values[at] = f.stored(after.values[at])
			}
		}
		object, c.objects[d.Id()] = next, next
	}
	return c.report(d)
}
