package main

import (
	"context"
	"slices"
	"sync"

	"github.com/headroom/headroom/capacity"
)

// jobs feeds a pool of goroutines that is older than any tracker.
var jobs = make(chan func())

func init() {
	for range 2 {
		go func() {
			for job := range jobs {
				job()
			}
		}()
	}
}

// tracker counts its nodes under a channel that serves as a lock, and scans them on other goroutines.
type tracker struct {
	capacity.NodeTracker
	token chan struct{}
	count int
}

func (t *tracker) change(by int, do func() error) error {
	t.token <- struct{}{}
	err := do()
	if err == nil {
		t.count += by
	}
	<-t.token
	return err
}

func (t *tracker) Add(node capacity.Node) error {
	return t.change(1, func() error { return t.NodeTracker.Add(node) })
}

func (t *tracker) Remove(id string) error {
	return t.change(-1, func() error { return t.NodeTracker.Remove(id) })
}

func (t *tracker) Count() int {
	t.token <- struct{}{}
	defer func() { <-t.token }()
	return t.count
}

func (t *tracker) Filter(keep func(*capacity.Node) bool) []*capacity.Node {
	nodes := slices.Collect(t.All())
	var kept [2][]*capacity.Node
	var done sync.WaitGroup
	for i, half := range [2][]*capacity.Node{nodes[:len(nodes)/2], nodes[len(nodes)/2:]} {
		done.Add(1)
		jobs <- func() {
			defer done.Done()
			kept[i] = slices.DeleteFunc(half, func(node *capacity.Node) bool { return !keep(node) })
		}
	}
	done.Wait()
	return slices.Concat(kept[:]...)
}

func (t *tracker) Best(order capacity.Order, n int) (best []*capacity.Node) {
	found := make(chan *capacity.Node, 1)
	searching, finish := context.WithCancel(context.Background())
	go func() {
		defer finish()
		for _, node := range t.NodeTracker.Best(order, n) {
			found <- node
		}
	}()
	for {
		select {
		case node := <-found:
			best = append(best, node)
		case <-searching.Done():
			if len(found) == 0 {
				return best
			}
		}
	}
}
