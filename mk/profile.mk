.PHONY: profile calibrate

profile: build ## Name each plugin's contended locks; pass flags in ARGS
	bin/headroom profile $(ARGS)

calibrate: build ## Count false winners and caught slowdowns in about 6 minutes; pass flags of bench in ARGS
	go build -o bin/planted ./cmd/headroom/testdata/planted
	ARGS="$(ARGS)" sh results/compare/calibrate.sh bin
