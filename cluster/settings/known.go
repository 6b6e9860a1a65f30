package settings

import (
	"regexp"
	"strings"
)

// role says where a setting of Hadoop 3.5.0 has an effect in Headroom.
type role uint8

const (
	unknown role = iota
	modelled
	leafOnly // The setting is modelled, and a parent does not pass it down.
	unmodelled
)

// roles maps the name of a setting to its role. A * stands for a name that the operator chooses, such as a user's.
type roles map[string]role

func rolesOf(byRole map[role]string) roles {
	all := roles{}
	for role, names := range byRole {
		for name := range strings.FieldsSeq(names) {
			all[name] = role
		}
	}
	return all
}

// schedulerSettings are the settings whose names come directly after Prefix.
var schedulerSettings = rolesOf(map[role]string{
	modelled: `resource-calculator legacy-queue-mode.enabled maximum-applications global-queue-max-application
		max-parallel-apps user.max-parallel-apps user.*.max-parallel-apps auto-queue-creation-v2.maximum-queue-depth
		per-node-heartbeat.maximum-container-assignments per-node-heartbeat.maximum-offswitch-assignments
		per-node-heartbeat.multiple-assignments-enabled schedule-asynchronously.enable`,
	leafOnly: `minimum-user-limit-percent user-limit-factor headroom.user-limit-formula maximum-am-resource-percent`,
	unmodelled: `application.fail-fast auto-queue-creation-v2.queue-expiration-time lazy-preemption-enabled
		mapping-rule-format mapping-rule-json mapping-rule-json-file multi-node-placement-enabled
		multi-node-sorting.policy multi-node-sorting.policy.* node-locality-delay
		queue-mappings queue-mappings-override.enable
		queue.auto.refresh.monitoring-interval rack-locality-additional-delay rack-locality-full-reset
		reservations-continue-look-all-nodes schedule-asynchronously.maximum-threads
		schedule-asynchronously.maximum-pending-backlogs schedule-asynchronously.scheduling-interval-ms
		skip-allocate-on-nodes-with-reserved-containers user-metrics.enable workflow-priority-mappings
		workflow-priority-mappings-override.enable ordering-policy.priority-utilization.*`,
})

// queueSettings are the settings whose names come after a queue's path, or after a template's name.
var queueSettings = rolesOf(map[role]string{
	modelled: `queues capacity maximum-capacity state accessible-node-labels default-node-label-expression
		accessible-node-labels.*.capacity accessible-node-labels.*.maximum-capacity allow-zero-capacity-sum
		user-settings.*.weight maximum-allocation maximum-allocation-mb maximum-allocation-vcores max-parallel-apps
		reservable auto-create-child-queue.enabled auto-queue-creation-v2.enabled
		auto-queue-creation-v2.maximum-queue-depth ordering-policy disable_preemption
		acl_administer_queue acl_submit_applications`,
	leafOnly: `minimum-user-limit-percent user-limit-factor headroom.user-limit-formula maximum-applications
		maximum-am-resource-percent accessible-node-labels.*.maximum-am-resource-percent
		ordering-policy.fair.enable-size-based-weight`,
	unmodelled: `acl_administer_reservations acl_application_max_priority acl_list_reservations
		acl_submit_reservations auto-create-child-queue.fail-on-exceeding-parent-capacity
		auto-create-child-queue.management-policy auto-create-child-queue.max-queues auto-queue-creation-v2.max-queues
		auto-queue-creation-v2.queue-auto-removal.enable average-capacity default-application-lifetime
		default-application-priority instantaneous-max-capacity intra-queue-preemption.disable_preemption
		maximum-application-lifetime multi-node-sorting.policy ordering-policy.* priority reservation-agent
		reservation-enforcement-window reservation-move-on-expiry reservation-planner reservation-policy
		reservation-window show-reservations-as-queues`,
})

// siteKeys are the keys of yarn-site.xml that are read.
var siteKeys = []string{
	MinMemoryKey, "yarn.scheduler.minimum-allocation-vcores", MaxMemoryKey, MaxVCoresKey, PreemptionKey,
}

// template matches what starts the settings of auto-created queues.
var template = regexp.MustCompile(`^(leaf-queue-template|auto-queue-creation-v2\.(leaf-|parent-)?template)\.`)

// find returns a setting's entry, and its role.
func (all roles) find(setting string) (string, role) {
	if role, known := all[setting]; known {
		return setting, role
	}
	for name, role := range all {
		start, end, open := strings.Cut(name, "*")
		if open && len(setting) > len(start+end) && strings.HasPrefix(setting, start) && strings.HasSuffix(setting, end) {
			return name, role
		}
	}
	return "", unknown
}
