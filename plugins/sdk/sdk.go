// Package sdk turns an implementation into a plugin: see [Serve].
package sdk

import (
	"flag"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/sdk/protocol"
)

// Serve is the whole of a plugin's main. The flags that are defined in
// [flag.CommandLine] are the plugin's options: after "name:refresh=1s", open
// finds the flag "refresh" set. An error from open is reported as a bad option.
//
// The function open is called for every fresh state that the harness wants. The implementation that it returns
// must read the time only from the clock that it is given.
func Serve(name string, open func(capacity.Clock) (capacity.Implementation, error)) {
	protocol.Serve(name, open, flag.CommandLine)
}
