# Providers that were built without Holdfast, and their services. Each program is a module
# of its own, so that none moves the versions of another or of the product.
PLUGINS := tools/wild/plugins
BRIDGE := github.com/pulumi/pulumi-terraform-bridge/v3
KUBERNETES := github.com/pulumi/pulumi-kubernetes/provider/v4

.PHONY: postgres_tools wild_tools

postgres_tools: ## Install PostgreSQL and three small providers, and build the terraform-provider plugin
	tools/wild/wild install postgres
	GOWORK=off go -C $(PLUGINS)/terraform-provider build -buildvcs=false -o $(CURDIR)/bin/wild/pulumi-resource-terraform-provider \
		-ldflags "-X $(BRIDGE)/dynamic/version.version=v1.1.0" $(BRIDGE)/dynamic

wild_tools: postgres_tools ## Also install Kubernetes, moto and the providers of four clouds
	tools/wild/wild install clouds
	cd $(PLUGINS)/kubernetes; export GOWORK=off; go mod download $(KUBERNETES); \
		install -m 644 "$$(go list -m -f '{{.Dir}}' $(KUBERNETES))/cmd/pulumi-resource-kubernetes/schema.json" .; \
		go build -buildvcs=false -o $(CURDIR)/bin/wild/pulumi-resource-kubernetes -ldflags "-X $(KUBERNETES)/pkg/version.Version=v4.25.0"
