.PHONY: profile calibrate

profile: build ## Name each plugin's contended locks; pass flags in ARGS
	bin/headroom profile $(ARGS)

calibrate: build ## Count false winners and caught slowdowns on this machine (about 6 minutes)
	go build -o bin/planted ./cmd/headroom/testdata/planted
	sh results/compare/calibrate.sh bin
