package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/headroom/headroom/internal/exit"
)

// These say how long an interrupted command has to end by itself before the process exits anyway. Reading input or
// building a load may take any time, and neither has anything to save.
const (
	timeToStop = 500 * time.Millisecond
	// timeToStore is added to timeToStop once the command has a run to save.
	timeToStore = time.Second
)

// runDir is the folder of the command's run, once it has one.
var runDir atomic.Pointer[string]

// listenForSignals returns a context that ends when the command is interrupted.
// The process then ends within two seconds, whatever the command does.
func listenForSignals() context.Context {
	// SIGPIPE is caught, so that a run is still saved if the reader of the output has gone, as tee has after Ctrl-C.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup SIGHUP is ignored, and it must stay so.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	// The signals are caught for the life of the process, so the function that stops that is not needed.
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, endSoon)
	return ctx
}

// endSoon exits the process if an interrupted command has not ended in time. That loses no work, because work is
// stored as it is done and each file is replaced whole. The plugins and their folders end with the process.
func endSoon() {
	time.Sleep(timeToStop)
	cause := exit.Inconclusive.Because(exit.ErrInterrupted)
	if dir := runDir.Load(); dir != nil {
		time.Sleep(timeToStore)
		cause = exit.Inconclusive.Errorf("%w; what had finished is in %s", cause, *dir)
	}
	end := func() { os.Exit(int(exit.Of(cause))) }
	// The message below would block if nobody reads standard error, so a timer exits in any case.
	time.AfterFunc(100*time.Millisecond, end)
	complain(cause)
	end()
}
