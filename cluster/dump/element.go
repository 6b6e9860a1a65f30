package dump

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// element is an XML element or a JSON member. A JSON list becomes one element for
// each item, as in XML. A nil element stands for one that is absent.
type element struct {
	name, value string
	children    []element
}

// fields holds the name of every element that is read. The parsers skip the others, which are most of a dump.
// recordFields holds the few that a [Record] needs.
var fields, recordFields = nameSet(recordNames + stateNames), nameSet(recordNames)

const (
	recordNames = `
		RemoteException message apps app id user queue appNodeLabelExpression
		startedTime launchTime finishedTime elapsedTime memorySeconds vcoreSeconds`
	stateNames = `
		memory vCores resourceInformations resourceInformation name value
		scheduler schedulerInfo type queues queueName state capacity maxCapacity absoluteMaxCapacity
		usedCapacity weight nodeLabels defaultNodeLabelExpression maxParallelApps maximumAllocation
		creationMethod autoCreationEligibility autoCreateChildQueueEnabled isAutoCreatedLeafQueue
		leafQueueTemplate autoQueueTemplateProperties autoQueueLeafTemplateProperties
		autoQueueParentTemplateProperties property
		capacities queueCapacitiesByPartition partitionName queueCapacityVectorInfo configuredCapacityVector
		configuredMinResource configuredMaxResource effectiveMinResource effectiveMaxResource maxAMLimitPercentage
		resourcesUsed resources resourceUsagesByPartition used reserved pending amUsed amLimit
		numApplications numActiveApplications numPendingApplications maxApplications maxApplicationsPerUser
		maxActiveApplications maxActiveApplicationsPerUser userLimit userLimitFactor
		AMResourceLimit usedAMResource preemptionDisabled hideReservationQueues orderingPolicyInfo
		users username userWeight isActive AMResourceUsed userResourceLimit
		nodes node nodeHostName rack healthReport usedMemoryMB availMemoryMB usedVirtualCores availableVirtualCores
		usedResource availableResource totalResource
		diagnostics allocatedMB allocatedVCores unmanagedApplication amNodeLabelExpression resourceInfo
		resourceRequests priority resourceName capability virtualCores memorySize numContainers nodeLabelExpression
		relaxLocality

		clusterInfo resourceManagerVersion version nodeLabelsInfo nodeLabelInfo exclusivity
		queueAcls queueAcl accessType accessControlList mode`
)

func nameSet(names string) map[string]string {
	set := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		set[name] = name
	}
	return set
}

func (e *element) all(name string) iter.Seq[*element] {
	return func(yield func(*element) bool) {
		for i := 0; e != nil && i < len(e.children); i++ {
			if e.children[i].name == name && !yield(&e.children[i]) {
				return
			}
		}
	}
}

func (e *element) child(name string) *element {
	for i := 0; e != nil && i < len(e.children); i++ {
		if e.children[i].name == name {
			return &e.children[i]
		}
	}
	if fields[name] == "" {
		panic("the parsers skip " + name)
	}
	return nil
}

func (e *element) text(name string) string {
	if child := e.child(name); child != nil {
		return strings.TrimSpace(child.value)
	}
	return ""
}

// reader turns elements into typed values. It keeps the first error, so that callers need not check each.
type reader struct {
	*State
	reading string // This is the source that is being read.
	err     error

	users []User // These are the users of the leaf that is being parsed.
	// usersOfLeaves holds the users of each leaf that has been parsed. The leaf's element "users" keeps only an index
	// into this list, as its value.
	usersOfLeaves [][]User
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// number returns a field's value. It returns NaN if the field is absent or not finite, as Hadoop's shares of an empty
// cluster are.
func (r *reader) number(e *element, name string) float64 {
	text := e.text(name)
	if text == "" {
		return math.NaN()
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		r.fail("%s is %.40q, which is not a number", name, text)
	}
	if math.IsInf(number, 0) {
		return math.NaN()
	}
	return number
}

func (r *reader) count(e *element, name string) int {
	if number := r.number(e, name); number >= 0 {
		return int(min(number, math.MaxInt32))
	}
	return Unknown
}

// whole is like number, but refuses a fraction. The point in "60.500" may be meant to separate thousands.
func (r *reader) whole(e *element, name string) float64 {
	number := r.number(e, name)
	if number != math.Trunc(number) && !math.IsNaN(number) {
		r.fail("%s is %.40q, which is not a whole number", name, e.text(name))
	}
	return number
}

// total reads a time or a sum. It returns zero if the field is absent, or is the -1 that Hadoop writes for unknown.
func (r *reader) total(e *element, name string) int64 {
	if number := r.whole(e, name); number > 0 {
		return int64(min(number, 1e18))
	}
	return 0
}

// amount reads an amount of one resource. It may be negative, because the default calculator lets a node run more
// vcores than it has.
func (r *reader) amount(e *element, name string) int64 {
	number := r.whole(e, name)
	if math.IsNaN(number) {
		return 0
	}
	return int64(max(min(number, capacity.MaxAmount-1), 1-capacity.MaxAmount))
}

func (r *reader) resource(e *element) capacity.Resource {
	return r.signedResource(e).Most(capacity.Resource{})
}

// held reads what a queue or a user holds. It is like resource, but warns of a usage below zero.
func (r *reader) held(e *element) capacity.Resource {
	if r.State != nil && r.signedResource(e).MemoryMB < 0 {
		r.warn("the answers show a usage below zero, which is taken as none: Hadoop has miscounted, as old releases can, " +
			"and its limits stay wrong until the ResourceManager restarts")
	}
	return r.resource(e)
}

func (r *reader) signedResource(e *element) capacity.Resource {
	// Before Hadoop 2.9, a request spells the fields otherwise.
	amount := capacity.Resource{
		MemoryMB: cmp.Or(r.amount(e, "memory"), r.amount(e, "memorySize")),
		VCores:   cmp.Or(r.amount(e, "vCores"), r.amount(e, "virtualCores")),
	}
	for further := range e.child("resourceInformations").all("resourceInformation") {
		if value := r.amount(further, "value"); value != 0 {
			if i, err := r.types.Index(further.text("name")); err == nil {
				amount = amount.With(i, value)
			} else {
				r.warn("%v, so it is left out", err)
			}
		}
	}
	return amount
}

// isRedundant reports whether e is one of the entries that only repeat a resource's memory and vcores.
func (e *element) isRedundant() bool {
	if e.name != "resourceInformation" {
		return false
	}
	name := e.text("name")
	return name == "memory-mb" || name == "vcores"
}

func (s *State) warn(format string, args ...any) {
	const most = 20
	if warning := fmt.Sprintf(format, args...); len(s.Warnings) < most && !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}
