package diagnose

import (
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
)

// PartitionName names a partition inside a sentence.
func PartitionName(label string) string {
	if label == capacity.DefaultPartition {
		return "the default partition"
	}
	return "partition " + label
}

// place names where the demand is, as a sentence's subject or object.
func (s *demandState) place() string {
	if s.label == capacity.DefaultPartition && len(s.partitions) == 1 {
		return "the cluster"
	}
	return PartitionName(s.label)
}

// inPlace returns words such as " in partition gpu", or "" for the default partition.
func (s *demandState) inPlace() string {
	if s.label == capacity.DefaultPartition {
		return ""
	}
	return " in " + PartitionName(s.label)
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// show writes what the calculator counts, in the units of YARN's own pages.
func (c *Cluster) show(amount capacity.Resource) string {
	text := c.showOne(amount, 0)
	if c.calculator == capacity.DefaultCalculator {
		return text
	}
	parts := []string{text}
	for i := 1; i < capacity.Dimensions; i++ {
		if i == 1 || amount.At(i) != 0 {
			parts = append(parts, c.showOne(amount, i))
		}
	}
	return "<" + strings.Join(parts, ", ") + ">"
}

func (c *Cluster) showOne(amount capacity.Resource, i int) string {
	switch i {
	case 0:
		return display.Count(amount.MemoryMB) + " MB"
	case 1:
		return display.Plural(amount.VCores, "vcore")
	}
	return display.Count(amount.At(i)) + " " + c.types.Name(i)
}

// containerKind returns the word for what the demand wants.
func (s *demandState) containerKind() string {
	if s.phase < asking {
		return "master"
	}
	return "container"
}
