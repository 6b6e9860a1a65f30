package results

// Profile says where one plugin's profiled trials in one cell spent their time.
// The profiles themselves are in the run's folder.
type Profile struct {
	// Unsupported is set for a plugin that offers no profiles.
	Unsupported bool  `json:"unsupported,omitempty"`
	Trials      int   `json:"trials"`
	Steps       int64 `json:"steps"` // of all the trials
	// Sites holds the costliest first, by kind: "mutex", "block", "cpu" and "allocs".
	Sites map[string][]Site `json:"sites,omitempty"`
}

// Site is a place in an implementation. One with no File stands for a cost from
// outside it, such as the harness's.
type Site struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int64  `json:"line,omitempty"`
	Cost     int64  `json:"cost"` // of all the steps: nanoseconds, or bytes for "allocs"
}
