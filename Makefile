# Each target installs what it needs, pinned.

GOLANGCI_VERSION := v2.15.0
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/skillstate-dev
GOLANGCI := $(CACHE)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
JS_TOOLS := .tools/node_modules/.bin

.PHONY: build test test-hosts bench-hosts golden lint format

build:
	go build -o skillstate ./cmd/skillstate

test:
	go test ./...

test-hosts:
	SKILLSTATE_HOSTS=1 go test -p 1 -parallel 2 -timeout 45m ./golden/hosts/...

bench-hosts:
	SKILLSTATE_HOSTS=1 go test -run '^$$' -bench Economy -benchtime 1x -timeout 60m ./golden/hosts

golden:
	go test ./golden -run Snapshot -update
	UPDATE_SCRIPTS=1 go test ./cmd/skillstate -run TestScripts
	git status --short golden cmd

lint: $(GOLANGCI) $(JS_TOOLS)/tsc
	$(GOLANGCI) run
	$(JS_TOOLS)/biome check --error-on-warnings --config-path .biome.json .
	$(JS_TOOLS)/tsc --project .tools

format: $(GOLANGCI) $(JS_TOOLS)/tsc
	$(GOLANGCI) fmt
	$(JS_TOOLS)/biome check --write --config-path .biome.json .

$(GOLANGCI):
	GOBIN="$(dir $@)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(JS_TOOLS)/tsc: .tools/package-lock.json
	cd .tools && npm ci --ignore-scripts --no-audit --no-fund
	touch $@
