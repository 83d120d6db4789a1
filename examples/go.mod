module github.com/holdfast-iac/holdfast/examples

go 1.26.0
