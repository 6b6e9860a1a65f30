package scheduler

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

// hashOrder orders reservations as Hadoop gives them up, which is as a Java hash table of their nodes lists them. The
// order means nothing in itself, but a schedule that frees another node soon differs from Hadoop's in much else.
//
// The table has 16 buckets, and doubles whenever it is over three quarters full. A bucket keeps the order of arrival.
func (s *Scheduler) hashOrder(a, b *container) int {
	buckets := uint32(16)
	for uint32(max(a.request.mostReservations, b.request.mostReservations)) > buckets/4*3 {
		buckets *= 2
	}
	return cmp.Compare(s.nodes.hashes[a.Node]%buckets, s.nodes.hashes[b.Node]%buckets)
}

// nodeHash is the hash code of Hadoop's NodeId for a name such as "host:8041", as a Java hash table spreads it.
func nodeHash(id string) uint32 {
	const prime, seed = 493217, 8501
	host, portText, _ := strings.Cut(path.Base(id), ":")
	port, _ := strconv.ParseUint(portText, 10, 16) // A name with no port counts as one with port 0.
	var hostHash uint32
	for _, letter := range host {
		hostHash = 31*hostHash + uint32(letter)
	}
	hash := prime*(prime*seed+hostHash) + uint32(port)
	return hash ^ hash>>16
}
