package dump

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// unitSet holds the units in which a queue's capacities are written.
type unitSet [capacity.Mixed + 1]bool

func (q *Queue) set(setting, text string) {
	q.values = append(q.values, settings.Value{Path: q.Path, Setting: setting, Text: text})
}

// setOr is like set, but marks the value as usual if it is the one that a queue has when no key gives it any.
func (q *Queue) setOr(usual, setting, text string) {
	q.values = append(q.values, settings.Value{Path: q.Path, Setting: setting, Text: text, Usual: text == usual})
}

// decimal undoes the noise of Hadoop's float32 arithmetic, which serves 30 as 30.000002.
func decimal(number float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 6, 64), 64)
	if math.Abs(rounded-number) > 2e-7*math.Abs(number) {
		rounded = number
	}
	return strconv.FormatFloat(rounded, 'f', -1, 32)
}

// readSettings recovers a queue's keys, and returns its absolute maximum capacity by partition.
func (r *reader) readSettings(e *element, q *Queue, at parentInfo) map[string]float64 {
	shares := map[string]float64{}
	if e.child("capacities") == nil {
		r.readQuota(e, q, at, shares)
	}
	for part := range e.child("capacities").all("queueCapacitiesByPartition") {
		r.readQuota(part, q, at, shares)
	}
	r.readAccess(e, q, at)
	r.readCreation(e, q)
	r.readMaxAllocation(e, q, at)
	if state := e.text("state"); state != "" {
		// A DRAINING queue is a stopped one that still has applications.
		q.setOr("RUNNING", settings.StateSetting, strings.Replace(state, "DRAINING", "STOPPED", 1))
	}
	if policy := e.text("orderingPolicyInfo"); q.isLeaf && (policy == "fair" || policy == "fifo") {
		q.setOr("fifo", "ordering-policy", policy)
	}
	if limit := r.count(e, "maxParallelApps"); limit != Unknown {
		q.setOr(strconv.Itoa(settings.Unlimited), settings.ParallelSetting, strconv.Itoa(limit))
	}
	for _, each := range [][2]string{
		{"userLimit", settings.MULPSetting}, {"userLimitFactor", settings.FactorSetting},
	} {
		if number := r.number(e, each[0]); !math.IsNaN(number) {
			q.set(each[1], decimal(number))
		}
	}
	return shares
}

func (r *reader) readQuota(e *element, q *Queue, at parentInfo, shares map[string]float64) {
	label := e.text("partitionName")
	minimum, unit := r.minimum(e)
	share := r.number(e, "absoluteMaxCapacity")
	// A partition is listed once a queue may use it, whether or not any key names it.
	if label != capacity.DefaultPartition && minimum == "0" && !(share > 0) {
		return
	}
	shares[label] = share
	q.units[unit] = q.units[unit] || minimum != "0"
	q.set(settings.InLabel(label, settings.CapacitySetting), minimum)

	maximum := "100"
	switch amount, percent := r.resource(e.child("configuredMaxResource")), r.number(e, "maxCapacity"); {
	case amount.MemoryMB > 0:
		maximum = "[" + r.types.Format(amount) + "]"
	case unit == capacity.Absolute || math.IsNaN(percent):
	case percent == 100 && share == 0 && at.maximumShares[label] > 0: // Hadoop serves a maximum of 0 as 100.
		maximum = "0"
	default:
		maximum = decimal(percent)
	}
	q.setOr("100", settings.InLabel(label, settings.MaximumSetting), maximum)
	if percent := r.number(e, "maxAMLimitPercentage"); q.isLeaf && !math.IsNaN(percent) {
		q.set(settings.InLabel(label, settings.MastersSetting), decimal(percent/100))
	}
}

var vectorEntry = regexp.MustCompile(`=([0-9.E]+)([%w]?)[,\]]`)

func (r *reader) minimum(e *element) (text string, unit capacity.Unit) {
	vector := e.child("queueCapacityVectorInfo").text("configuredCapacityVector")
	entries := vectorEntry.FindAllStringSubmatch(vector, -1)
	for _, entry := range entries {
		if first := entries[0]; entry[2] != first[2] || entry[2] != "" && entry[1] != first[1] {
			return vectorEntry.ReplaceAllStringFunc(vector, plainEntry), capacity.Mixed
		}
	}
	switch amount, weight := r.resource(e.child("configuredMinResource")), r.number(e, "weight"); {
	case amount.MemoryMB > 0:
		return "[" + r.types.Format(amount) + "]", capacity.Absolute
	case weight >= 0:
		return decimal(weight) + "w", capacity.Weighted
	case len(entries) > 0 && entries[0][2] == "%" && r.number(e, "capacity") != 0:
		// Outside the legacy mode, the field capacity is a percentage of the whole parent. The configured percentage
		// is of what the absolute amounts leave, so it is taken from the vector.
		percent, _ := strconv.ParseFloat(entries[0][1], 64)
		return decimal(percent), capacity.Percentage
	}
	if percent := r.number(e, "capacity"); percent > 0 {
		return decimal(min(percent, 100)), capacity.Percentage
	}
	return "0", capacity.Percentage
}

// plainEntry writes the number of a vector's entry as a key has it, and not as Java prints a double.
func plainEntry(entry string) string {
	match := vectorEntry.FindStringSubmatch(entry)
	number, _ := strconv.ParseFloat(match[1], 64)
	return strings.Replace(entry, match[1], strconv.FormatFloat(number, 'f', -1, 32), 1)
}

var aclSettings = map[string]string{"SUBMIT_APP": settings.SubmitSetting, "ADMINISTER_QUEUE": settings.AdministerSetting}

func (r *reader) readAccess(e *element, q *Queue, at parentInfo) {
	var labels []string
	for label := range e.all("nodeLabels") {
		labels = append(labels, label.value)
	}
	// A Hadoop that serves hideReservationQueues also serves a queue's labels, so there an absent list means that it
	// has none.
	if at.parent != nil && (labels != nil || e.child("hideReservationQueues") != nil) {
		q.set(settings.AccessSetting, " "+strings.Join(labels, ","))
	}
	for acl := range e.child("queueAcls").all("queueAcl") {
		setting, usual := aclSettings[acl.text("accessType")], " "
		if at.parent == nil {
			usual = "*"
		}
		if list := acl.child("accessControlList"); setting != "" && list != nil {
			q.setOr(usual, setting, cmp.Or(list.value, " "))
		}
	}
	if label := Label(e.text("defaultNodeLabelExpression")); label != "" {
		q.set(settings.LabelSetting, label)
	}
}

func (r *reader) readCreation(e *element, q *Queue) {
	switch method := e.text("creationMethod"); {
	case method == "dynamicFlexible":
		q.kind = settings.Flexible
	case method == "dynamicLegacy" || e.text("isAutoCreatedLeafQueue") == "true":
		q.kind = settings.Legacy
	}
	switch eligibility := e.text("autoCreationEligibility"); {
	case eligibility == "legacy" || e.text("autoCreateChildQueueEnabled") == "true":
		q.set(settings.LegacyCreation, "true")
	case eligibility == "flexible" || q.kind == settings.Flexible && !q.isLeaf:
		q.set(settings.FlexibleCreation, "true")
	}
	for _, template := range [][2]string{
		{"leafQueueTemplate", ""},
		{"autoQueueTemplateProperties", "auto-queue-creation-v2.template."},
		{"autoQueueLeafTemplateProperties", "auto-queue-creation-v2.leaf-template."},
		{"autoQueueParentTemplateProperties", "auto-queue-creation-v2.parent-template."},
	} {
		for property := range e.child(template[0]).all("property") {
			setting := template[1] + property.text("name")
			q.values = append(q.values, settings.Value{
				Path: q.Path, Setting: setting, Text: property.text("value"), Inferred: true,
			})
		}
	}
}

func (r *reader) readMaxAllocation(e *element, q *Queue, at parentInfo) {
	maximum := e.child("maximumAllocation")
	q.maxAllocation = capacity.Resource{MemoryMB: r.amount(maximum, "memory"), VCores: r.amount(maximum, "vCores")}
	for i, suffix := range []string{"-mb", "-vcores"} {
		switch own := q.maxAllocation.At(i); {
		case own <= 0:
		case at.parent == nil:
			key := []string{settings.MaxMemoryKey, settings.MaxVCoresKey}[i]
			q.values = append(q.values, settings.Value{Setting: key, Text: fmt.Sprint(min(own, math.MaxInt32))})
		case own != at.parent.maxAllocation.At(i):
			q.set(settings.AllocationSetting+suffix, fmt.Sprint(min(own, math.MaxInt32)))
		}
	}
}

// served returns the configuration that /scheduler shows, or nil without that answer.
func (s *State) served() *settings.Served {
	if s.Scheduler == nil {
		return nil
	}
	served := &settings.Served{Source: s.source, Children: map[string][]string{}, Values: s.inferred()}
	s.Scheduler.Walk(func(q *Queue) {
		if q.kind != settings.Static {
			served.Created = append(served.Created, settings.CreatedQueue{Path: q.Path, Kind: q.kind})
		}
		// The configured order is not served. Hadoop lets percentages stand beside amounts only if they come first.
		var relative, absolute []string
		for _, child := range q.Children {
			switch name := child.Path[len(q.Path)+1:]; {
			case child.kind != settings.Static:
			case child.units[capacity.Absolute]:
				absolute = append(absolute, name)
			default:
				relative = append(relative, name)
			}
		}
		served.Children[q.Path] = append(relative, absolute...)
		served.Values = append(served.Values, q.values...)
	})
	return served
}
