.PHONY: faults

faults: build ## Show that check catches each planted fault; pass -seed N or names in ARGS
	@go run ./tools/faults $(ARGS)
