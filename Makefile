.DEFAULT_GOAL := help
.PHONY: build bench test test-long test-race test-compat lint proto profile calibrate faults flaws interleave tradeoff java test-java \
	hadoop test-hadoop test-jar test-upstream yunikorn test-yunikorn dist test-install test-tutorial test-slurm figures measure help

build: ## Build every Go program into bin/
	go build -o bin/ ./cmd/...

bench: build ## Check, simulate and benchmark the three designs, and say which to ship; pass flags in ARGS
	bin/headroom verdict $(ARGS)

# The compiler and the tests are short processes, which would spend much of their time collecting small heaps.
# Vetting is left to make lint.
GO_TEST = GOGC=400 go test -count=1 -vet=off

test: build ## Run the tests
	$(GO_TEST) ./...

test-long: build ## Run the tests of the commands that are too slow for make test
	$(GO_TEST) -tags long -run TestLong ./cmd/headroom

# The detector makes these slow, and has nothing to find in them.
ON_ONE_THREAD = ^Test(Tapes|Steps|SeedDecides|StockLimits)

test-race: ## Run the properties and the designs' own tests under the race detector (needs a C compiler)
	$(GO_TEST) -race -skip '$(ON_ONE_THREAD)' ./properties ./plugins ./plugins/sharded ./loadgen ./loadgen/replay

test-compat: ## Show that what was written against the latest release still works (needs the git history)
	$(GO_TEST) -timeout 20m -tags compat ./tools/compat

LINTER ?= golangci-lint

lint: ## Run go vet and golangci-lint
	go vet -tags hadoop,compat,tutorial,flaws,long,upstream ./...
	$(LINTER) run ./... ./cmd/headroom/testdata/planted ./plugins/sdk/testdata/broken

proto: ## Regenerate the protocol's Go code (needs protoc)
	protoc --plugin=protoc-gen-go="$$(go tool -n protoc-gen-go)" \
		--plugin=protoc-gen-go-grpc="$$(go tool -n protoc-gen-go-grpc)" \
		-I plugins/sdk --go_out=plugins/sdk/internal/pb --go_opt=paths=source_relative \
		--go-grpc_out=plugins/sdk/internal/pb --go-grpc_opt=paths=source_relative headroom.proto

profile: build ## Name each plugin's contended locks; pass flags in ARGS
	bin/headroom profile $(ARGS)

calibrate: build ## Count how often gate, bench and compare err, in about 45 minutes; pass -n N or names in ARGS
	go build -o bin/planted ./cmd/headroom/testdata/planted
	go run ./tools/calibrate $(ARGS)

faults: build ## Show that check catches each planted fault and race (needs git); pass -seed N, -budget D, -stress=false or names in ARGS
	@go run ./tools/faults $(ARGS)

flaws: build ## Show that gate and verdict rule out each planted flaw that a check passes; pass flags of go test in ARGS
	$(GO_TEST) -timeout 20m -parallel 2 -tags flaws -run Flaws ./cmd/headroom $(ARGS)

interleave: interleave-locking interleave-concurrent interleave-sharded ## Check the three designs under controlled interleavings; pass flags of check in ARGS

interleave-%: build
	bin/headroom check --interleave cmd/headroom-plugin-$* $(ARGS)

figures: ## Redraw the manual's tables and pictures from the runs in docs/runs (needs Chromium)
	go run ./tools/figures

measure: build hadoop ## Repeat those runs on an idle machine, in about 25 minutes, and redraw; pass names of runs in ARGS
	go run ./tools/figures -measure $(ARGS)

TRADEOFF_PLUGINS = locking,concurrent:refresh=1ms,concurrent:refresh=10ms,concurrent:refresh=100ms,concurrent:refresh=1s,sharded

tradeoff: build ## Plot speed against the harm of stale limits, for four refreshes; pass flags of verdict in ARGS
	bin/headroom verdict --plugins $(TRADEOFF_PLUGINS) --workload place $(ARGS)

# Maven's runs are too short to repay the JVM's second compiler.
export MAVEN_OPTS ?= -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
MVN = mvn -B -q
MAVEN = $(MVN) -f plugins/hadoop $(if $(HADOOP_VERSION),-Dhadoop.version=$(HADOOP_VERSION))
MAVEN_YARN = $(MVN) -f yarn

java: ## Install the Java SDK in the local Maven repository (needs JDK 17 and Maven)
	$(MVN) -f plugins/java install

test-java: build java ## Build the Java SDK's example, and check, benchmark and profile it
	rm -rf plugins/java/example/target/dependency
	$(MVN) -f plugins/java/example package
	$(GO_TEST) -tags hadoop ./plugins/java

hadoop: java ## Build the Hadoop plugin and the jars for a ResourceManager (needs JDK 17 and Maven); choose the plugin's release with HADOOP_VERSION
	rm -rf plugins/hadoop/target/dependency
	$(MAVEN) -DskipTests package
	rm -rf bin/hadoop
	mkdir -p bin/hadoop
	cp plugins/hadoop/target/*.jar plugins/hadoop/target/dependency/*.jar bin/hadoop/
	cp plugins/hadoop/headroom-plugin-hadoop bin/
	$(MAVEN_YARN) -Dmaven.test.skip -Dhadoop.version=3.5.0 package
	cp yarn/target/3.5.0/headroom-yarn.jar bin/
	$(MAVEN_YARN) -Dmaven.test.skip -Dhadoop.version=3.3.6 package
	cp yarn/target/3.3.6/headroom-yarn.jar bin/headroom-yarn-3.3.jar

test-hadoop: build hadoop ## Run the tests of the Hadoop plugin, and of the commands that need Java
	$(MAVEN) test
	$(GO_TEST) -timeout 20m -tags hadoop ./plugins/hadoop ./capacity/config ./cluster/explain
	$(GO_TEST) -tags hadoop -run InHadoop ./loadgen/simulate

RELEASES ?= 3.3.6 3.4.3 3.5.0

test-jar: $(RELEASES:%=test-jar-%) ## Test the jar on each of RELEASES; pass options of Maven, such as -Dseeds=2000 or -Djvm=PATH, in ARGS

# One jar serves 3.4 and 3.5, so what is tested on any of those must be the very classes that it has.
test-jar-%: hadoop
	$(MAVEN_YARN) -Dhadoop.version=$* test $(ARGS)
	[ $* = 3.3.6 ] || diff -r yarn/target/$*/classes yarn/target/3.5.0/classes

# These tests sleep for much of their time, so several run at once.
test-upstream: hadoop ## Run Hadoop's own scheduler tests with the jar on, for each of RELEASES (needs Linux); pass flags of go test in ARGS, and another java in TEST_JAVA
	RELEASES='$(RELEASES)' $(GO_TEST) -v -timeout 1h -parallel 6 -tags upstream ./yarn/upstream $(ARGS)

yunikorn: build ## Build the YuniKorn plugin, which is a module of its own
	go build -C plugins/yunikorn -o ../../bin/headroom-plugin-yunikorn

test-yunikorn: build ## Vet and lint that module, confirm YuniKorn's bugs, and check, profile and gate it
	cd plugins/yunikorn && go vet ./... && $(LINTER) run --allow-serial-runners ./... && $(GO_TEST) ./...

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

test-tutorial: ## Run the tutorial's commands in a copy of the source (needs git)
	$(GO_TEST) -tags tutorial -run Tutorial ./docs

test-slurm: build ## Run a sweep through a Slurm of its own on loopback (needs root and Slurm)
	slurm/test.sh

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
