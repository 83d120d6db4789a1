package provider_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

const (
	homeRegion  = valueMark + "home"
	otherRegion = valueMark + "other"
)

// A cloudObject is the truth about one resource.
type cloudObject struct {
	content
	gone, expired bool
}

// A modelCloud holds objects of one shape, and serves them as an SDKv2 resource.
type modelCloud struct {
	shape   shape
	objects map[string]*cloudObject

	failCreate, failRead bool
	// copies is set if a Read reports the values a second time.
	copies bool
	// over is the ID of an object that the next Create writes over, as one does that goes by a name.
	over string
	// ran is a file that a recipe leaves, and recipe what the cloud does once it is there.
	ran    string
	recipe func()
	tally
}

// A tally is what the cloud has seen since it was last cleared.
type tally struct {
	calls, failedReads int
	wiped, misdirected bool
	deleted            []string
}

func (c *modelCloud) resource() *schema.Resource {
	r := &schema.Resource{
		Schema: c.shape.schema(), CreateContext: c.create, ReadContext: c.read,
		DeleteContext: c.delete, Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
	if c.shape.Expires || slices.ContainsFunc(c.shape.Groups, func(g group) bool { return g.Fields[0].Replaces == "CustomizeDiff" }) {
		r.CustomizeDiff = c.customize
	}
	if !c.shape.Frozen {
		r.UpdateContext = c.update
	}
	return r
}

func (c *modelCloud) customize(_ context.Context, d *schema.ResourceDiff, _ any) error {
	var errs []error
	for _, g := range c.shape.Groups {
		if g.Fields[0].Replaces == "CustomizeDiff" && d.Id() != "" && d.HasChange(g.Name) {
			errs = append(errs, d.ForceNew(g.Name))
		}
	}
	if o := c.objects[d.Id()]; o != nil && o.expired {
		errs = append(errs, d.SetNew("serial", "next"), d.ForceNew("serial"))
	}
	return errors.Join(errs...)
}

func (c *modelCloud) region(d *schema.ResourceData) string {
	region, _ := d.Get("region").(string)
	return region
}

// elsewhere reports whether the provider is looking in a region that does not have the object.
func (c *modelCloud) elsewhere(d *schema.ResourceData) bool {
	return c.shape.Reach != "global" && cmp.Or(c.region(d), homeRegion) != c.objects[d.Id()].region
}

func (c *modelCloud) create(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	c.calls++
	made := c.shape.inData(d.Get)
	made.region = cmp.Or(c.region(d), homeRegion)
	for _, at := range c.shape.slots(made) {
		f := c.shape.field(at)
		made.values[at] = f.stored(made.values[at])
		if c.failCreate && f.Reports {
			made.values[at] = f.normal(halfMade)
		}
	}
	d.SetId(cmp.Or(c.over, strconv.Itoa(len(c.objects)+1)))
	c.objects[d.Id()] = &cloudObject{content: made}
	if diags := c.report(d); diags != nil || !c.failCreate {
		return diags
	}
	return diag.Errorf("the cloud gave up half way")
}

func (c *modelCloud) read(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	c.calls++
	if c.recipe != nil && os.Remove(c.ran) == nil {
		c.recipe()
	}
	if c.failRead {
		c.failedReads++
		return diag.Errorf("the cloud does not answer")
	}
	if c.objects[d.Id()].gone || c.elsewhere(d) && c.shape.Reach == "regional" {
		d.SetId("")
		return nil
	}
	if c.copies {
		// It is in an output that nothing marks, as with kubectl's last-applied-configuration.
		truth := slices.Sorted(maps.Values(c.objects[d.Id()].values))
		if err := d.Set("copy", base64.StdEncoding.EncodeToString([]byte(strings.Join(truth, " ")))); err != nil {
			return diag.FromErr(err)
		}
	}
	return c.report(d)
}

func (c *modelCloud) delete(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	c.deleted = append(c.deleted, d.Id())
	if !c.elsewhere(d) {
		c.objects[d.Id()].gone = true
	}
	return nil
}

func (c *modelCloud) report(d *schema.ResourceData) diag.Diagnostics {
	known, shown := c.shape.inData(d.Get), c.objects[d.Id()].clone()
	for _, at := range c.shape.slots(shown) {
		if !c.shape.field(at).Reports {
			shown.values[at] = known.values[at]
		}
	}
	errs := []error{d.Set("serial", d.Id())}
	if c.shape.Reach != "none" && c.shape.Configured {
		errs = append(errs, d.Set("region", cmp.Or(c.region(d), homeRegion)))
	} else if c.shape.Reach != "none" {
		errs = append(errs, d.Set("region", c.region(d)))
	}
	for i, g := range c.shape.Groups {
		if g.nested() || g.Wrapped || g.Fields[0].Reports {
			errs = append(errs, d.Set(c.shape.encode(shown, i, inTerraform)))
		}
	}
	return diag.FromErr(errors.Join(errs...))
}

func (c *modelCloud) update(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	c.calls++
	before := c.shape.inData(func(key string) any { old, _ := d.GetChange(key); return old })
	after, o := c.shape.inData(d.Get), c.objects[d.Id()]
	c.misdirected = c.misdirected || c.elsewhere(d)
	if o.gone {
		return diag.Errorf("the cloud has no such object")
	}
	for i := range c.shape.Groups {
		next := o.clone()
		if !sameKeys(before.keys[i], after.keys[i]) {
			next.keys[i] = after.keys[i]
		}
		for _, at := range c.shape.slots(after) {
			if at.group != i || !next.has(at) {
				continue
			}
			f, changed := c.shape.field(at), !before.has(at) || before.values[at] != after.values[at]
			c.misdirected = c.misdirected || changed && f.Declared == "identity"
			c.wiped = c.wiped || changed && f.Declared == "destructive"
			switch {
			case o.has(at) && (!changed || f.OnUpdate == "ignores"):
			case o.has(at) && f.OnUpdate == "rejects":
				return diag.Errorf("the cloud refuses to change %s", f.Name)
			default:
				next.values[at] = f.stored(after.values[at])
			}
		}
		o.content = next
	}
	return c.report(d)
}
