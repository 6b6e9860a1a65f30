package main

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/sdk"
)

func open(capacity.Clock) (capacity.Implementation, error) {
	return capacity.Implementation{
		Promise:         capacity.Promise{Guarantee: capacity.Exact},
		NewUsersManager: newManager,
	}, nil
}

func main() { sdk.Serve("mine", open) }
