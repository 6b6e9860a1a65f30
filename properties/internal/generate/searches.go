package generate

import (
	"fmt"
	"hash/fnv"
	"math/rand"

	"github.com/leanovate/gopter"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// Search is a generator of scripts, with the number of scripts that it makes in each batch of a check.
type Search struct {
	// Name goes into the seed of each script, so that adding a search does not change the scripts of any other.
	Name string
	// Generate makes a script for a subject. The parameters' MaxSize, up to 100, scales it.
	Generate func(*gopter.GenParameters, replay.Declaration) *script.Script
	// Scripts is how many scripts the search makes in one batch. The later ones are larger.
	Scripts int
	// Controlled is set if the search makes meetings. Under controlled interleavings, only such searches run.
	Controlled bool
}

// These are the stock searches.
var (
	UserCommands   = search("user-commands", userCommands, 80)
	NodeCommands   = search("node-commands", nodeCommands, 50)
	NearADecision  = search("near-a-decision", nearADecision, 70)
	NearASwitch    = search("near-a-switch", nearASwitch, 30)
	Drift          = search("drift", drift, 30)
	Trickle        = search("trickle", trickle, 4)
	Greedy         = search("greedy", greedy, 4)
	Admissions     = search("admissions", admissions, 30)
	Placements     = search("placements", placements, 20)
	Rankings       = search("rankings", rankings, 20)
	ManyUsers      = search("many-users", manyUsers, 1)
	ManyNodes      = search("many-nodes", manyNodes, 1)
	LongHistory    = search("long-history", longHistory, 1)
	DepartingUsers = search("departing-users", departingUsers, 1)
	DepartingNodes = search("departing-nodes", departingNodes, 1)
	Closing        = search("closing", closing, 2)
	UserBursts     = search("user-bursts", userBursts, 8)
	NodeBursts     = search("node-bursts", nodeBursts, 4)
	Toggles        = search("toggles", toggles, 1)
	SharedNode     = search("shared-node", sharedNode, 1)
	LastWrites     = search("last-writes", lastWrites, 4)
	Scans          = search("scans", scans, 10)
	UserRace       = search("user-race", userRace, 12)
	LimitRace      = search("limit-race", limitRace, 10)
	NodeRace       = search("node-race", nodeRace, 8)
	AdmissionRace  = search("admission-race", admissionRace, 10)
	PlacementRace  = search("placement-race", placementRace, 6)
	Rushes         = search("rushes", rushes, 12)
	RealClock      = search("real-clock", realClock, 1)
	SingleWrites   = search("single-writes", singleWrites, 8)
	Turnover       = search("turnover", turnover, 2)
	AgedUsers      = search("aged-users", agedUserMeetings, 3)
	AgedNodes      = search("aged-nodes", agedNodeMeetings, 1)

	UserMeetings      = controlled("user-meetings", userMeetings, 150)
	EdgeMeetings      = controlled("edge-meetings", edgeMeetings, 60)
	NodeMeetings      = controlled("node-meetings", nodeMeetings, 150)
	OneWriteMeetings  = controlled("one-write-meetings", oneWriteMeetings, 60)
	WitnessedWrites   = controlled("witnessed-writes", witnessedWrites, 40)
	WitnessedShares   = controlled("witnessed-shares", witnessedShares, 60)
	SharedRoom        = controlled("shared-room", sharedRoom, 20)
	ScannedChurn      = controlled("scanned-churn", scannedChurn, 20)
	LargeUserMeetings = controlled("large-user-meetings", largeUserMeetings, 8)
	LargeNodeMeetings = controlled("large-node-meetings", largeNodeMeetings, 12)
	AgedUserMeetings  = controlled("aged-user-meetings", agedUserMeetings, 2)
	AgedNodeMeetings  = controlled("aged-node-meetings", agedNodeMeetings, 1)
)

// Stock lists the stock searches in the order in which a batch runs them. The sequential ones come first, because
// their counterexamples shrink best.
var Stock = []*Search{
	UserCommands, NodeCommands, NearADecision, NearASwitch, Drift, Trickle, Greedy, Admissions, Placements, Rankings,
	ManyUsers, ManyNodes, LongHistory, DepartingUsers, DepartingNodes, Closing,
	UserBursts, NodeBursts, Toggles, SharedNode, LastWrites, Scans,
	UserRace, LimitRace, NodeRace, AdmissionRace, PlacementRace, Rushes, SingleWrites, RealClock,
	Turnover, AgedUsers, AgedNodes,
	UserMeetings, EdgeMeetings, NodeMeetings, OneWriteMeetings, WitnessedWrites, WitnessedShares, SharedRoom, ScannedChurn,
	LargeUserMeetings, LargeNodeMeetings, AgedUserMeetings, AgedNodeMeetings,
}

// Scaled lists the searches that start from a large or an old state, or that compare reads with each other.
var Scaled = []*Search{
	AgedUsers, AgedNodes, WitnessedWrites, WitnessedShares, SharedRoom, ScannedChurn,
	LargeUserMeetings, LargeNodeMeetings, AgedUserMeetings, AgedNodeMeetings,
}

// search returns a Search whose scripts are each written by write, in a new world.
func search(name string, write func(*world), scripts int) *Search {
	generate := func(params *gopter.GenParameters, offer replay.Declaration) *script.Script {
		w := newWorld(params, offer)
		write(w)
		return w.script
	}
	return &Search{Name: name, Generate: generate, Scripts: scripts}
}

func controlled(name string, write func(*world), scripts int) *Search {
	s := search(name, write, scripts)
	s.Controlled = true
	return s
}

// Script returns script n of a batch, trimmed to fit the subject. It depends on
// nothing that ran before.
func (s *Search) Script(seed uint64, batch, n int, offer replay.Declaration, avoid ...script.Avoidance) *script.Script {
	params := &gopter.GenParameters{
		MaxSize: 100 * (n + 1) / s.Scripts,
		Rng:     rand.New(rand.NewSource(int64(Seed(seed, batch, s.Name, n)))),
	}
	return Fitted(s.Generate(params, offer), offer, avoid...)
}

// Fitted adapts a script that has just been generated to a subject.
func Fitted(s *script.Script, offer replay.Declaration, avoid ...script.Avoidance) *script.Script {
	if !offer.Has(replay.AllocationWithoutApplication) {
		s = s.WithApplications()
	}
	return s.Fit(offer, avoid...)
}

// Seed derives, from the seed of a check, the seed of the nth script of the named search in a batch.
func Seed(seed uint64, batch int, name string, n int) uint64 {
	hash := fnv.New64a()
	fmt.Fprintln(hash, seed, batch, name, n)
	return hash.Sum64()
}
