.PHONY: tradeoff

TRADEOFF_PLUGINS = locking,concurrent:refresh=1ms,concurrent:refresh=10ms,concurrent:refresh=100ms,concurrent:refresh=1s,sharded
TRADEOFF_DIR := results/runs/tradeoff-$(shell date +%Y%m%d-%H%M%S)
# Three of the longest refreshes.
TRIAL = 3s

tradeoff: build ## Plot throughput against the harm of stale limits; pass flags for simulate in ARGS
	bin/headroom simulate --plugins $(TRADEOFF_PLUGINS) --out $(TRADEOFF_DIR)/simulate $(ARGS)
	bin/headroom bench --plugins $(TRADEOFF_PLUGINS) --out $(TRADEOFF_DIR)/bench \
		--workload heartbeat --users 1000 --workers 64 --duration $(TRIAL)
	go run ./results/internal/tradeoff $(TRADEOFF_DIR)/bench $(TRADEOFF_DIR)/simulate $(TRADEOFF_DIR)/tradeoff.svg
	@echo The picture is $(TRADEOFF_DIR)/tradeoff.svg
