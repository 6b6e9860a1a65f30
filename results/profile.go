package results

// Profile says where one plugin's profiled trials in one cell spent their time.
// The profiles themselves are in the run's folder.
type Profile struct {
	// Unsupported is set for a plugin that offers no profiles.
	Unsupported bool `json:"unsupported,omitempty"`
	Trials      int  `json:"trials"`
	// Steps counts the steps of all the profiled trials.
	Steps int64 `json:"steps"`
	// Sites holds the sites of each kind of cost, with the costliest first. The keys are "mutex", "block", "cpu",
	// "spin" and "allocs".
	Sites map[string][]Site `json:"sites,omitempty"`
}

// Site is a place in an implementation. One with no File stands for a cost from
// outside it, such as the harness's.
type Site struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int64  `json:"line,omitempty"`
	// Cost is the sum over all steps, in nanoseconds, or in bytes for "allocs".
	Cost int64 `json:"cost"`
}
