package nodeset

import "github.com/headroom/headroom/capacity"

// Store finds nodes by id, lists them and ranks them. Only Roster.Each may be
// used without a lock. Its zero value is ready.
type Store struct {
	ByID     map[string]*Entry
	Roster   Roster
	Rankings Rankings
}

// Add takes in a new entry.
func (s *Store) Add(e *Entry) error {
	if s.ByID[e.id] != nil {
		return capacity.ErrDuplicateNode
	}
	if s.ByID == nil {
		s.ByID = map[string]*Entry{}
	}
	s.ByID[e.id] = e
	s.Roster.Add(e)
	s.Rankings.Add(e, e.Node.Load())
	return nil
}

// Remove returns the entry that it removed and its node, or nils.
func (s *Store) Remove(id string) (*Entry, *capacity.Node) {
	e := s.ByID[id]
	if e == nil {
		return nil, nil
	}
	delete(s.ByID, id)
	s.Rankings.Remove(e)
	return e, s.Roster.Remove(e)
}

// Edit publishes a node's next state in after, which the caller allocates
// before it locks. It returns the state before, or nil for an unknown node.
func (s *Store) Edit(id string, edit *Edit, after *capacity.Node) (before *capacity.Node) {
	e := s.ByID[id]
	if e == nil {
		return nil
	}
	before = e.Node.Load()
	edit.Apply(before, after)
	e.Node.Store(after)
	s.Rankings.Update(e, before, after)
	return before
}

// Node returns a node, or nil.
func (s *Store) Node(id string) *capacity.Node {
	if e := s.ByID[id]; e != nil {
		return e.Node.Load()
	}
	return nil
}
