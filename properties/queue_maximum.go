package properties

import (
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
)

// A try-allocate also decides whether the user is within its limit. That decision is judged separately, as an
// answer of may-assign would be. Here the model accepts the subject's decision.
var _ = engine.Declare(&engine.Guarantee{
	Name: "queue-maximum",
	Statement: "try-allocate grants a user within its limit just what fits the queue's maximum, " +
		"and otherwise changes nothing",
	Rank:     92,
	Lacking:  engine.NeedsOneOf(op.TryAllocate),
	Searches: engine.Searches{generate.Admissions},
	Fault:    "amount-ignored",
	Cases:    generate.Histories,
	OnAnswer: engine.CompareAnswersTo(op.TryAllocate),
})
