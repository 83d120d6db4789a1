# `make help` lists the targets.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help
export CGO_ENABLED := 0

# $(call build_tools,MODULE,FOLDER) builds the tools that a module pins, with the version of its Pulumi in them.
build_tools = GOWORK=off go -C $(1) build -buildvcs=false -o $(CURDIR)/$(2)/ -ldflags \
	"-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$$(awk '$$1 == "github.com/pulumi/pulumi/pkg/v3" {print $$2}' $(1)/go.mod)" tool

.PHONY: help build stock tools demo demo_postgres test_unit test test_long test_wild test_hosts test_sdks bench lint cloud-up cloud-down cloud-env

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z_-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/pulumi-resource-openstack and bin/holdfast
	go build -o bin/ ./provider/cmd/pulumi-resource-openstack ./provider/pkg/cmd/holdfast

stock: ## Build bin/stock/pulumi-resource-openstack, the unguarded baseline
	go build -o bin/stock/pulumi-resource-openstack ./tests/internal/stock

tools: ## Build bin/pulumi, the YAML host, and bin/oldest/pulumi
	$(call build_tools,tools,bin/oldest)
	$(call build_tools,tools/cli,bin)
	ln -f bin/oldest/pulumi-language-yaml bin/

demo: build stock tools ## Show the guard and the hatch on a local OpenStack
	@tools/demo/demo

demo_postgres: tools postgres_tools ## Show the guard on a real PostgreSQL, with no OpenStack
	go build -o bin/ ./provider/pkg/cmd/holdfast
	@tools/demo/postgres

UNITS := ./provider/... ./provider/pkg/...

# With -short, the property tests generate a fifth of their cases.
test_unit: ## Run the unit tests, which need only Go
	go test -short $(UNITS)

# The tests build Holdfast's own binaries. Suites share the local cloud and the cores, so they take turns.
CLI_TEST := go test -count=1 -timeout 60m -p 1
SUITES := $(patsubst %/,./%,$(wildcard tests/*/))
# test_long runs these again, with the state in a stand-in for Pulumi Cloud.
SERVICE_SUITES := $(addprefix ./tests/,losses protectoption)
MAIN_SUITES := $(SERVICE_SUITES) $(addprefix ./tests/,replacements compatibility oldestcli)
WILD_SUITES = $(sort $(dir $(shell grep -l '^//go:build wild' ./tests/*/*.go)))

test: test_unit tools postgres_tools cloud-up ## Also run the real CLI on OpenStack, which stays up, and PostgreSQL
	$(CLI_TEST) $(MAIN_SUITES)

test_long: tools postgres_tools cloud-up ## Run the property tests in full, and the other suites
	go test $(UNITS)
	python3 -m unittest discover -s tools/cloud
	$(CLI_TEST) $(addsuffix /...,$(filter-out $(MAIN_SUITES),$(SUITES)))
	TEST_BACKEND=service $(CLI_TEST) $(SERVICE_SUITES)

test_race: ## Run the unit tests under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -short -race $(UNITS)

test_wild: tools wild_tools cloud-up ## Test on Kubernetes, AWS and Google
	$(CLI_TEST) -tags wild $(WILD_SUITES)

test_hosts: ## Test TypeScript, Python and Go under the real hosts of the Pulumi on PATH
	@for program in pulumi pulumi-language-{nodejs,python,go}; do command -v $$program >/dev/null || \
		{ echo "$$program is not on PATH. Install Pulumi: https://www.pulumi.com/docs/install/" >&2; exit 1; }; done
	@tools/cloud/cloud up
	TEST_CLI=$$(command -v pulumi) $(CLI_TEST) -tags hosts ./tests/hosts

test_sdks: ## Check the declarations and the lists of types against Pulumi's Python SDKs
	go test -count=1 -tags sdks ./tests/sdks

bench: tools wild_tools cloud-up ## Measure each command, in turn with the same job without Holdfast
	go test ./tests/bench -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 0 -rounds $(or $(ROUNDS),0)

lint: lint_examples goreleaser ## Lint all hand-written code
	tools/lint/lint

cloud-up: ## Start the local OpenStack
	@tools/cloud/cloud up

cloud-down: ## Stop it
	@tools/cloud/cloud down

cloud-env: ## Print its OS_* variables, for eval
	@tools/cloud/cloud env

include tools/release.mk tools/wild/wild.mk
