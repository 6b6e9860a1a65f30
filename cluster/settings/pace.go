package settings

// Pace is how many containers a node gets at one heartbeat, counting only those that ask for no particular node or
// rack.
type Pace struct {
	Containers int    // Zero means as many as fit.
	Key        string // This key sets the number.
}

// readPace returns the tightest limit on the containers of one heartbeat. There is none under asynchronous scheduling,
// which offers each node again within milliseconds.
func (r *reader) readPace() (pace Pace) {
	const prefix = Prefix + "per-node-heartbeat."
	const multipleKey = prefix + "multiple-assignments-enabled"
	isAsynchronous := r.flag(Prefix+"schedule-asynchronously.enable", r.release.schedulesAsynchronously())
	offSwitch := Pace{max(r.count(prefix+"maximum-offswitch-assignments", 1), 1), prefix + "maximum-offswitch-assignments"}
	ofAnyKind := Pace{r.count(prefix+"maximum-container-assignments", 100), prefix + "maximum-container-assignments"}
	switch allowsSeveral := r.flag(multipleKey, true); {
	case isAsynchronous:
		return Pace{}
	case !allowsSeveral:
		return Pace{1, multipleKey}
	case ofAnyKind.Containers != -1 && ofAnyKind.Containers < offSwitch.Containers:
		return Pace{max(ofAnyKind.Containers, 1), ofAnyKind.Key}
	}
	return offSwitch
}
