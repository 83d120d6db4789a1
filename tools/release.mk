.PHONY: schema

schema: ## Regenerate the provider's schema
	go run ./provider/cmd/pulumi-tfgen-openstack schema --skip-examples --out .cache/schema
	cp .cache/schema/schema.json provider/cmd/pulumi-resource-openstack/
