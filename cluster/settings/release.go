package settings

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/headroom/headroom/capacity"
)

// Release is a version of Hadoop. The zero value stands for the newest that Headroom knows.
type Release [3]int

var (
	// NewestRelease is the one whose rules hold where no other is known.
	NewestRelease = Release{3, 5, 0}

	// A vendor adds its own numbers, as in 3.3.6-amzn-3 or 3.1.1.7.1.9.0-387.
	releaseText = regexp.MustCompile(`^([2-9])\.(\d{1,2})(?:\.(\d{1,2}|x))?(?:$|[.\-+_ ])`)
)

// ParseRelease reads a version such as 3.3.6 or 3.4.
func ParseRelease(text string) (Release, error) {
	match := releaseText.FindStringSubmatch(text)
	if match == nil {
		return Release{}, fmt.Errorf("%.40q is no release of Hadoop from 2.0 on: write it as in 3.3.6", text)
	}
	var release Release
	for i, number := range match[1:] {
		release[i], _ = strconv.Atoi(number) // A patch number that is left out counts as 0.
	}
	return release, nil
}

func (r Release) String() string { return fmt.Sprintf("%d.%d.%d", r[0], r[1], r[2]) }

func (r Release) isBefore(other Release) bool {
	return r != Release{} && slices.Compare(r[:], other[:]) < 0
}

// These are all the ways in which the rules depend on the release.

// SharesOutCurrentCapacity reports whether the asking users divide the queue's capacity, and not what they hold.
func (r Release) SharesOutCurrentCapacity() bool { return r.isBefore(Release{2, 8, 2}) }

// RoundsGuaranteeUp reports whether a user's limit starts from the guarantee in whole minimum allocations.
func (r Release) RoundsGuaranteeUp() bool { return r.isBefore(Release{3, 1, 0}) }

// RemovesQueues reports whether a refresh can remove a queue at all, or make a leaf into a parent.
func (r Release) RemovesQueues() bool { return !r.isBefore(Release{2, 9, 0}) }

// LimitsParallelApps reports whether the release has max-parallel-apps.
func (r Release) LimitsParallelApps() bool { return !r.isBefore(Release{3, 3, 0}) }

// AlwaysCapsByFactor reports whether the user-limit-factor holds even in a queue with no guarantee. A user
// there may then have the factor times one minimum allocation.
func (r Release) AlwaysCapsByFactor() bool { return r.isBefore(Release{3, 4, 0}) }

// NeedsRootLabels reports whether a label has no quota anywhere until the root has a capacity for it.
func (r Release) NeedsRootLabels() bool { return r.isBefore(Release{3, 4, 0}) }

func (r Release) schedulesAsynchronously() bool { return !r.isBefore(Release{3, 5, 0}) }

// hasWeights reports whether the release has weights, flexible queues and a factor of -1.
func (r Release) hasWeights() bool { return !r.isBefore(Release{3, 4, 0}) }

// warnOfLaterFeatures warns of each feature that a file uses and the release lacks. A vendor may have added the
// feature, so it still takes effect here.
func (r *reader) warnOfLaterFeatures(q *Queue) {
	lacks := func(setting, feature string) {
		if key := r.key(q.Path, setting); !r.inForce[key] {
			r.warn(key, "%s, which Hadoop %v does not have, unless its vendor has added that", feature, r.release)
		}
	}
	if r.release.hasWeights() {
		return
	}
	if q.Quotas[""].ConfiguredMin.Unit == capacity.Weighted && q.Kind == Static {
		lacks(CapacitySetting, "is a weight")
	}
	if q.Users != nil && q.Users.Factor == capacity.NoFactor && q.Kind == Static {
		lacks(FactorSetting, "is -1 for no cap")
	}
	if r.creates(q.Path) == Flexible && q.Kind == Static {
		lacks(FlexibleCreation, "creates queues in the flexible way")
	}
}
