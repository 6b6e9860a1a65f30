package generate

import (
	"math/rand"
	"reflect"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// Case is an input that gopter generates and shrinks. Its fields are lists, and numbers of which zero is the
// simplest, so that gopter's own shrinkers lead to a simple case. Every value is a valid case.
type Case interface {
	Script(replay.Declaration) *script.Script
}

type fields = map[string]gopter.Gen

func structOf[T any](each fields) gopter.Gen {
	return gen.StrictStruct(reflect.TypeFor[T](), each)
}

func upTo(most int) gopter.Gen { return gen.IntRange(0, most) }

// plainWorld returns a world with a fixed seed, so that a script depends only on its case.
func plainWorld(offer replay.Declaration) *world {
	return &world{
		Rand: rand.New(rand.NewSource(0)), offer: offer, container: resource(1024, 1),
		script: &script.Script{Setup: replay.Setup{VirtualClock: true}},
	}
}

// queueCase holds the queue's settings in a case.
type queueCase struct {
	MULP int
	// Factor is in tenths. Zero means that there is no factor.
	Factor int
	// The partition has room for Size+1 containers.
	Size int
	// Unowned is the percentage of the partition that is outside the queue's guarantee.
	Unowned    int
	Calculator int
}

var queueCases = structOf[queueCase](fields{
	"MULP": upTo(100), "Factor": upTo(30), "Size": upTo(2000), "Unowned": upTo(100), "Calculator": upTo(1),
})

func (q queueCase) settings(container capacity.Resource) capacity.Queue {
	total := container.Scale(float64(1 + q.Size))
	settings := capacity.Queue{
		Calculator: capacity.Calculator(q.Calculator), MinAllocation: container, MULP: float32(q.MULP),
		Factor:  capacity.NoFactor,
		Weights: map[string]float32{},
		Partitions: map[string]capacity.Partition{
			"": {Total: total, Min: total.Scale(1 - float64(q.Unowned)/100), Max: total},
		},
	}
	if q.Factor > 0 {
		settings.Factor = float32(q.Factor) / 10
	}
	return settings
}
