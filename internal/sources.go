// Package internal holds the source that a build for controlled interleavings adds to a plugin.
package internal

import "embed"

// Sources has the scheduler and the stand-ins. They travel with the harness, so that they
// match its rewriting whichever release of the SDK the plugin uses, and even if that is vendored.
//
//go:embed schedule standin/sync standin/atomic standin/maphash standin/control
var Sources embed.FS
