package settings

import (
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/hadoopconf"
)

// Written returns the keys of the overlays with their variables expanded, and without validating them.
// It leaves out a key whose variable is unknown.
func (s Sources) Written() (map[string]string, error) {
	var set hadoopconf.Set
	for _, file := range s.Overlays {
		if _, err := set.Lay(file); err != nil {
			return nil, err
		}
	}
	properties := map[string]string{}
	for _, key := range set.Keys() {
		if property, err := set.Get(key); err == nil {
			properties[key] = strings.TrimSpace(property.Value)
		}
	}
	return properties, nil
}

// Properties returns the scheduler's keys from which Hadoop would build the same tree. The
// queues that were created on demand are listed in them, as no application has created them yet.
func (s *Settings) Properties() map[string]string {
	r, properties := s.reader, map[string]string{}
	for _, key := range r.keys {
		// A queue's served maximum allocation would be above that of a scheduler with no yarn-site.xml.
		isAllocation := r.inForce[key] && strings.Contains(key, "."+AllocationSetting)
		if p, err := r.set.Get(key); err == nil && strings.HasPrefix(key, Prefix) && !isAllocation {
			properties[key] = strings.TrimSpace(p.Value)
		}
	}
	for path, q := range s.Queues {
		names := q.childNames()
		if spare := s.spareQueue(q, properties); spare != "" {
			names = append(names, spare)
		}
		if names != nil {
			properties[Prefix+path+".queues"] = strings.Join(names, ",")
		}
		if q.Kind != Static {
			s.listCreated(q, properties)
		}
	}
	return properties
}

// spareQueue adds an idle sibling that takes the capacity which a parent's legacy leaves do not claim, since the
// percentages of listed queues must add up to 100. Beside two leaves of 40%, for example, it gets 20%. It returns the
// sibling's name, or "" if none is needed.
func (s *Settings) spareQueue(parent *Queue, properties map[string]string) (name string) {
	if len(parent.Children) == 0 || s.Queues[parent.Children[0].Path].Kind != Legacy {
		return ""
	}
	for label := range parent.Quotas {
		left := float32(100)
		for _, leaf := range parent.Children {
			left -= leaf.Quotas[label].ConfiguredMin.Number
		}
		if left > 0.01 && parent.Quotas[label].ConfiguredMin.Unit != capacity.Absolute {
			name = "headroom-unclaimed"
			properties[Prefix+parent.Path+"."+name+"."+InLabel(label, CapacitySetting)] = number(left)
		}
	}
	return name
}

func number(x float32) string { return strconv.FormatFloat(float64(x), 'f', -1, 32) }

func (s *Settings) listCreated(q *Queue, properties map[string]string) {
	r, own := s.reader, Prefix+q.Path+"."
	delete(properties, Prefix+q.Parent.Path+"."+LegacyCreation)
	for label, quota := range q.Quotas {
		for _, setting := range []string{InLabel(label, CapacitySetting), InLabel(label, MaximumSetting)} {
			if text, given := r.text(r.key(q.Path, setting)); given {
				properties[own+setting] = text
			}
		}
		if quota.ConfiguredMin.Unit == capacity.Weighted {
			properties[own+InLabel(label, CapacitySetting)] = number(quota.ConfiguredMin.Number) + "w"
		}
	}
	if q.Users != nil {
		properties[own+MULPSetting], properties[own+FactorSetting] = number(q.Users.MULP), number(q.Users.Factor)
		properties[own+MastersSetting] = number(q.MasterFraction(capacity.DefaultPartition))
	}
}
