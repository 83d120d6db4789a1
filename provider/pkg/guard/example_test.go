package guard_test

import (
	"context"
	"fmt"
	"log"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/guard"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

// hasty asks for a replacement whenever the size is spelled differently.
type hasty struct {
	pulumirpc.UnimplementedResourceProviderServer
}

func (hasty) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (hasty) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if req.GetOlds().AsMap()["size"] == req.GetNews().AsMap()["size"] {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, nil
	}
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Replaces: []string{"size"}}, nil
}

func sized(size string) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{"size": structpb.NewStringValue(size)}}
}

func ExampleWrap() {
	declared, err := policy.ParseDeclarations("acme.yaml", []byte(`
rules:
  - {resource: "acme:index:Disk", property: size, when: "sameSize(old, new)", then: same}
`))
	if err != nil {
		log.Fatal(err)
	}
	server := guard.Wrap(hasty{}, guard.Options{Name: "acme", Declarations: declared})

	// The engine calls Check and then Diff.
	ctx, urn := context.Background(), "urn:pulumi:prod::shop::acme:index:Disk::data"
	if _, err := server.Check(ctx, &pulumirpc.CheckRequest{Urn: urn, News: sized("20G")}); err != nil {
		log.Fatal(err)
	}
	diff, err := server.Diff(ctx, &pulumirpc.DiffRequest{Urn: urn, OldInputs: sized("20480M"), Olds: sized("20480M"), News: sized("20G")})
	fmt.Println(diff.GetChanges(), err)
	// Output: DIFF_NONE <nil>
}
