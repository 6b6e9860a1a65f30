package capacity

// Error is a refusal that the contract prescribes. The call changed nothing.
type Error string

func (e Error) Error() string { return string(e) }

// These are all the refusals. Their texts are part of the plugin protocol.
const (
	ErrDuplicateApplication Error = "duplicate application"
	ErrUnknownApplication   Error = "unknown application"
	ErrNotStarted           Error = "application not started"
	ErrOverRelease          Error = "release of more than is held"
	ErrBadAmount            Error = "amount out of range"
	ErrBadSettings          Error = "bad queue settings"
	ErrDuplicateNode        Error = "duplicate node"
	ErrUnknownNode          Error = "unknown node"
	ErrEmptyName            Error = "empty name"
)
