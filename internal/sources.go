// Package internal holds the source that a build for controlled interleavings adds to a plugin.
package internal

import "embed"

// Sources holds the source of the scheduler and the stand-ins. It is embedded in the harness, so that it
// matches the harness's rewriting whichever release of the SDK a plugin uses, even a vendored one.
//
//go:embed schedule standin/sync standin/atomic standin/maphash standin/control
var Sources embed.FS
