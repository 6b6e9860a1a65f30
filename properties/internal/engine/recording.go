package engine

import (
	"context"
	"slices"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/loadgen/replay"
)

// recording is a subject that repeats the answers given under one schedule, so that an ordinary playback can judge
// them. The embedded Subject is nil, because the playback of a meeting calls only the methods below.
type recording struct {
	replay.Subject
	// left holds the results that have not been handed out yet, in the order of the script.
	left    []op.Result
	failure *schedule.Failure
	aging   op.Aging
}

func newRecording(outcome *op.Outcome, aging op.Aging) *recording {
	return &recording{left: slices.Concat(outcome.History...), failure: outcome.Failure, aging: aging}
}

func (r *recording) Open(context.Context, replay.Setup) error { return nil }

func (r *recording) Record(_ context.Context, program *op.Program) (history [][]op.Result, err error) {
	for _, tape := range program.Tapes {
		results := r.left[:len(tape)]
		if slices.ContainsFunc(results, func(result op.Result) bool { return result.Return == 0 }) {
			return nil, r.fault()
		}
		history, r.left = append(history, results), r.left[len(tape):]
	}
	return history, nil
}

// Apply hands out the results of the script's one burst, which is its aging. It returns the first refusal among
// them.
func (r *recording) Apply(ctx context.Context, _ *op.Program) error {
	history, err := r.Record(ctx, &op.Program{Tapes: []op.Tape{make(op.Tape, r.aging.End-r.aging.Start)}})
	for _, result := range slices.Concat(history...) {
		if result.Err != "" {
			return &replay.RefusedError{Message: string(result.Err)}
		}
	}
	return err
}

func (r *recording) Close(context.Context) error {
	if r.failure == nil {
		return nil
	}
	return r.fault()
}

func (r *recording) fault() *replay.Fault {
	switch {
	case r.failure == nil:
		return &replay.Fault{Kind: replay.Nonsense, Message: "an operation never returned, and nothing failed"}
	case r.failure.Kind == schedule.Deadlock:
		return &replay.Fault{Kind: replay.Deadlock, Message: r.failure.Message, Dump: r.failure.Dump}
	}
	return &replay.Fault{Kind: replay.Panic, Message: r.failure.Message, Dump: r.failure.Dump}
}
