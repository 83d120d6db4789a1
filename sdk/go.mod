module github.com/holdfast-iac/holdfast/sdk

go 1.26.0

require github.com/pulumi/pulumi/sdk/v3 v3.246.0
