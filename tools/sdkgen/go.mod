module github.com/holdfast-iac/holdfast/tools/sdkgen

go 1.26.0

require (
	github.com/pulumi/pulumi-terraform-bridge/v3 v3.133.0
	github.com/pulumi/pulumi/pkg/v3 v3.246.0
)
