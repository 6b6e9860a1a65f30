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

// Case is an input of a gopter property. Its fields are numbers of which zero
// is the plainest, and lists, so that gopter's shrinkers lead to a plain case.
// Every value is a valid one.
type Case interface {
	Script(replay.Declaration) *script.Script
}

type fields = map[string]gopter.Gen

func structOf[T any](each fields) gopter.Gen {
	return gen.StrictStruct(reflect.TypeFor[T](), each)
}

func upTo(most int) gopter.Gen { return gen.IntRange(0, most) }

// plainWorld is for a script that follows from its case alone.
func plainWorld(offer replay.Declaration) *world {
	return &world{
		Rand: rand.New(rand.NewSource(0)), offer: offer, container: resource(1024, 1),
		script: &script.Script{Setup: replay.Setup{VirtualClock: true}},
	}
}

// queueCase is the settings of a case.
type queueCase struct {
	MULP       int
	Factor     int // in tenths, and zero for none
	Size       int // of the partition, in containers beyond the first
	Unowned    int // the percentage of the partition that the queue is not guaranteed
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
