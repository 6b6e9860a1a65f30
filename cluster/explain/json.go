package explain

import (
	"encoding/json"
	"io"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
	"github.com/headroom/headroom/cluster/internal/diagnose"
)

const jsonVersion = 1

type resourceJSON = map[string]int64

type reportJSON struct {
	Version  int                `json:"version"`
	Hadoop   string             `json:"hadoop,omitempty"`
	Findings []diagnose.Finding `json:"findings"`
	Queues   []queueJSON        `json:"queues"`
	Warnings []string           `json:"warnings"`
}

type queueJSON struct {
	Path       string           `json:"path"`
	Partition  string           `json:"partition"`
	Leaf       bool             `json:"leaf"`
	Min        resourceJSON     `json:"effective_min"`
	Max        resourceJSON     `json:"effective_max"`
	Used       resourceJSON     `json:"used,omitempty"`
	Users      []userJSON       `json:"users"`
	Preemption []preemptionJSON `json:"preemption,omitempty"`
}

type userJSON struct {
	Name        string        `json:"name"`
	Asks        bool          `json:"asks"`
	Weight      float32       `json:"weight"`
	Holds       resourceJSON  `json:"holds"`
	ActiveLimit resourceJSON  `json:"active_limit"`
	AllLimit    resourceJSON  `json:"all_limit"`
	Headroom    resourceJSON  `json:"headroom"`
	Most        resourceJSON  `json:"could_grow_to"`
	Binding     diagnose.Term `json:"binding"`
	Advice      []string      `json:"advice"`
}

type preemptionJSON struct {
	Policy preempt.Policy          `json:"policy"`
	Kills  resourceJSON            `json:"kills"`
	Ends   map[string]resourceJSON `json:"ends_at"`
}

// WriteJSON prints the report, with one entry for each queue in each partition.
func (r *Report) WriteJSON(w io.Writer) error {
	named := r.named
	report := reportJSON{
		Version: jsonVersion, Hadoop: r.release, Findings: r.findings, Warnings: append([]string{}, r.Warnings...),
	}
	for _, label := range r.partitions {
		for _, q := range r.queues {
			quota := q.Effective[label]
			entry := queueJSON{q.Path, label, q.Users != nil, named(quota.Min), named(quota.Max), nil, []userJSON{}, nil}
			if r.isServed {
				entry.Used = named(r.cluster.Used(q.Path, label))
			}
			if q.Path == r.leaf.Path {
				for _, u := range r.users[label].Rows {
					entry.Users = append(entry.Users, userJSON{
						u.Name, u.Asks, u.Weight, named(u.Held),
						named(u.Limit), named(u.AllUsersLimit), named(u.Headroom), named(u.Most), u.Binding, u.Advice,
					})
				}
				if label == r.question.Partition {
					entry.Preemption = r.preemptionJSON()
				}
			}
			report.Queues = append(report.Queues, entry)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// named returns an amount by the names of its resources, without the further types that no partition has.
func (r *Report) named(amount capacity.Resource) resourceJSON {
	named := r.types.Named(amount)
	for _, name := range r.absentTypes {
		delete(named, name)
	}
	return named
}

func (r *Report) preemptionJSON() (list []preemptionJSON) {
	for _, p := range r.preemption {
		ends := map[string]resourceJSON{}
		for i, u := range r.asked().Rows {
			ends[u.Name] = r.named(r.cluster.Counted(p.ends[i]))
		}
		list = append(list, preemptionJSON{p.policy, r.named(r.cluster.Counted(p.killed)), ends})
	}
	return list
}
