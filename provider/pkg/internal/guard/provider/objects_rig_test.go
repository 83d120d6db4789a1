package provider_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// A depot is a cloud of databases, and of tables in them. An object goes by its name, a Create takes over one that is
// there, and a database takes its tables with it.
type depot struct {
	pulumirpc.UnimplementedResourceProviderServer
	mu      sync.Mutex
	objects map[string]props // by ID
	serial  int
	// deleting sees each object just before it goes.
	deleting func(props)
	// misses counts the reads that have found nothing.
	updates, misses int
}

const depotContents = `takesAlong: [{resource: "depot:index:Database", contains: "depot:index:Table", where: {name: database}}]`

func depotID(inputs props) string {
	if database, ok := inputs["database"]; ok {
		return fmt.Sprint(database, "/", inputs["name"])
	}
	return fmt.Sprint(inputs["name"])
}

func (*depot) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{}, nil
}

func (*depot) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (*depot) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	olds, news, diff := req.GetOlds().AsMap(), req.GetNews().AsMap(), &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}
	for _, key := range []string{"database", "label", "name"} {
		if olds[key] != news[key] {
			diff.Changes, diff.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(diff.Diffs, key)
			if key != "label" {
				diff.Replaces = append(diff.Replaces, key)
			}
		}
	}
	return diff, nil
}

func (d *depot) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	made := req.GetProperties().AsMap()
	id := depotID(made)
	if req.GetPreview() {
		return &pulumirpc.CreateResponse{Properties: req.GetProperties()}, nil
	}
	if d.objects[id] == nil {
		d.serial++
		made["uid"] = fmt.Sprintf("%p-%d", d, d.serial)
		d.objects[id] = made
	}
	outputs, err := structpb.NewStruct(d.objects[id])
	return &pulumirpc.CreateResponse{Id: id, Properties: outputs}, err
}

func (d *depot) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	found := d.objects[req.GetId()]
	if found == nil {
		return nil, errors.New("not found")
	}
	found["label"] = req.GetNews().AsMap()["label"]
	d.updates++
	outputs, err := structpb.NewStruct(found)
	return &pulumirpc.UpdateResponse{Properties: outputs}, err
}

func (d *depot) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.objects[req.GetId()] == nil {
		d.misses++
		return &pulumirpc.ReadResponse{}, nil
	}
	outputs, err := structpb.NewStruct(d.objects[req.GetId()])
	return &pulumirpc.ReadResponse{Id: req.GetId(), Properties: outputs}, err
}

func (d *depot) Delete(_ context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	target := d.objects[req.GetId()]
	if target == nil {
		return &emptypb.Empty{}, nil
	}
	ids := []string{req.GetId()}
	if target["database"] == nil {
		ids = slices.Collect(maps.Keys(d.objects))
	}
	for _, id := range ids {
		if id == req.GetId() || d.objects[id]["database"] == req.GetId() {
			d.deleting(d.objects[id])
			delete(d.objects, id)
		}
	}
	return &emptypb.Empty{}, nil
}

// A wish is a resource of a program.
type wish struct {
	name, provider string
	inputs         props
	deleteFirst    bool
	// protect is the option, as the program's shim sets it.
	protect bool
}

func (w wish) urn() resource.URN {
	if w.inputs["database"] != nil {
		return resource.URN("urn:pulumi:test::test::depot:index:Table::" + w.name)
	}
	return resource.URN("urn:pulumi:test::test::depot:index:Database::" + w.name)
}

// The providers east and alias reach one depot, and west another.
var depotProviders = []string{"east", "alias", "west"}

const depotProvider = "urn:pulumi:test::test::pulumi:providers:depot::"

func table(name, provider, database, object string) wish {
	return wish{name: name, provider: provider, inputs: props{"database": database, "name": object}}
}

func database(name, provider, object string) wish {
	return wish{name: name, provider: provider, inputs: props{"name": object}}
}
