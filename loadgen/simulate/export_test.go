package simulate

// RunWith is Run, with the choice to skip no heartbeat and no round of preemption.
var RunWith = run
