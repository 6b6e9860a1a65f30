.PHONY: dist test-install test-slurm

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

dist: ## Build an archive in dist/ for each of PLATFORMS
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=headroom-$(VERSION)-$$os-$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags '-X main.release=$(VERSION)' -o dist/$$name/ ./cmd/...; \
		cp -R README.md docs slurm/sweep.sbatch dist/$$name/; \
		rm dist/$$name/docs/*.go; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done

test-install: ## Install from the source and from an archive, and run both
	.ci/test-install

test-slurm: build ## Run a sweep through a Slurm of its own on loopback (needs root and Slurm)
	slurm/test.sh
