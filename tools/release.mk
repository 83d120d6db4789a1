# The schema, the SDKs and the files of a release.
VERSION := $(shell awk -F '"' '/^var Version/ {print $$2}' provider/version.go)
SCHEMA := provider/cmd/pulumi-resource-openstack/schema.json
TFGEN := go run ./provider/cmd/pulumi-tfgen-openstack schema --skip-examples --out .cache/schema >/dev/null
PULUMI ?= $(or $(shell command -v pulumi),bin/pulumi)

.PHONY: version schema generate_sdks check_generated build_sdks lint_examples goreleaser dist install

version: ## Print the version of this checkout
	@echo $(VERSION)

schema: ## Regenerate the provider's schema
	$(TFGEN)
	cp .cache/schema/schema.json $(SCHEMA)

generate_sdks: schema ## Regenerate the schema and the three SDKs
	go run ./tools/sdkgen sdk

check_generated: ## Fail if the schema or an SDK is out of date
	$(TFGEN)
	cmp .cache/schema/schema.json $(SCHEMA) || { echo 'Run `make generate_sdks`.'; exit 1; }
	go run ./tools/sdkgen .cache/generated
	for sdk in go nodejs python; do \
		diff -rq -X sdk/nodejs/.gitignore -X sdk/python/.gitignore .cache/generated/$$sdk sdk/$$sdk \
			|| { echo 'Run `make generate_sdks`.'; exit 1; }; done

build_sdks: ## Compile the Go SDK, and pack the npm tarball and the wheel into dist/
	go build ./sdk/...
	tools/release/sdks pack nodejs python

lint_examples: ## Lint and type-check the examples
	tools/release/sdks lint

goreleaser:
	GOWORK=off go -C tools/goreleaser build -buildvcs=false -o $(CURDIR)/bin/ tool

dist: goreleaser ## Build the archives, the npm package and the wheel into dist/, for this machine or for PLATFORMS
	tools/release/dist $(VERSION) $(PLATFORMS)

install: build $(if $(filter bin/pulumi,$(PULUMI)),tools) ## Install the plugin for Pulumi, and holdfast in GOBIN
	"$(PULUMI)" plugin install resource openstack $(VERSION) --file bin/pulumi-resource-openstack --reinstall
	go install ./provider/pkg/cmd/holdfast
