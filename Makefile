.DEFAULT_GOAL := help
.PHONY: build bench test lint proto help

build: ## Build every Go program into bin/
	go build -o bin/ ./cmd/...

bench: build ## Compare the three plugins on the stock workloads; pass flags in ARGS
	bin/headroom bench $(ARGS)

test: build ## Run the tests
	go test -count=1 ./...

lint: ## Run go vet and golangci-lint
	go vet ./...
	golangci-lint run ./...

proto: ## Regenerate the protocol's Go code (needs protoc)
	protoc --plugin=protoc-gen-go="$$(go tool -n protoc-gen-go)" \
		--plugin=protoc-gen-go-grpc="$$(go tool -n protoc-gen-go-grpc)" \
		-I plugins/sdk --go_out=plugins/sdk/internal/pb --go_opt=paths=source_relative \
		--go-grpc_out=plugins/sdk/internal/pb --go-grpc_opt=paths=source_relative headroom.proto

-include mk/*.mk

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
