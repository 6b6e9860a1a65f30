package settings

import "strings"

// These are the settings that other packages name in what they serve or advise.
const (
	CapacitySetting     = "capacity"
	MaximumSetting      = "maximum-capacity"
	StateSetting        = "state"
	AccessSetting       = "accessible-node-labels"
	LabelSetting        = "default-node-label-expression"
	MULPSetting         = "minimum-user-limit-percent"
	FactorSetting       = "user-limit-factor"
	MastersSetting      = "maximum-am-resource-percent"
	ApplicationsSetting = "maximum-applications"
	ParallelSetting     = "max-parallel-apps"
	AllocationSetting   = "maximum-allocation"
	LegacyCreation      = "auto-create-child-queue.enabled"
	FlexibleCreation    = "auto-queue-creation-v2.enabled"
	CalculatorSetting   = "resource-calculator"
	LegacyMode          = "legacy-queue-mode.enabled"

	formulaSetting = "headroom.user-limit-formula"
)

// These are keys of yarn-site.xml.
const (
	MinMemoryKey   = "yarn.scheduler.minimum-allocation-mb"
	MaxMemoryKey   = "yarn.scheduler.maximum-allocation-mb"
	MaxVCoresKey   = "yarn.scheduler.maximum-allocation-vcores"
	storeKey       = "yarn.scheduler.configuration.store.class"
	masterLabelKey = "yarn.node-labels.am.default-node-label-expression"
)

// WeightSetting returns the setting that weighs a user.
func WeightSetting(user string) string { return "user-settings." + user + ".weight" }

func parentOf(path string) string { return path[:max(strings.LastIndex(path, "."), 0)] }

// candidates returns the keys that can give a queue a setting. The first of them that has a value wins.
func (r *reader) candidates(path, setting string) []string {
	own := Prefix + path + "." + setting
	keys := []string{own}
	switch r.kinds[path] {
	case Legacy:
		keys = []string{Prefix + parentOf(path) + ".leaf-queue-template." + setting, own}
	case Flexible:
		if setting == FactorSetting || setting == MastersSetting {
			return r.templateKeys(path, setting) // Hadoop overwrites these two before it applies the templates.
		}
		keys = append(keys, r.templateKeys(path, setting)...)
	}
	switch setting {
	case MULPSetting, FactorSetting, formulaSetting, MastersSetting, ParallelSetting:
		keys = append(keys, Prefix+setting)
	}
	return keys
}

// key returns the key from which a queue gets a setting. If no candidate has a value, it returns the queue's own key.
// If that key has a value which Hadoop would not read, it returns "".
func (r *reader) key(path, setting string) string {
	own := Prefix + path + "." + setting
	if r.inForce[own] {
		return own
	}
	for _, key := range r.candidates(path, setting) {
		if r.set.Has(key) {
			return key
		}
	}
	if r.set.Has(own) {
		return ""
	}
	return own
}

// Key returns the key by which an operator changes a setting of one queue. A
// queue that was created on demand has it from a template.
func (s *Settings) Key(q *Queue, setting string) string {
	keys := s.reader.candidates(q.Path, setting)
	if q.Kind == Flexible && keys[0] == Prefix+q.Path+"."+setting && !s.Gives(keys[0]) {
		return keys[1]
	}
	return keys[0]
}

// Gives reports whether a file gives key a value.
func (s *Settings) Gives(key string) bool { return s.reader.set.Has(key) && !s.reader.inForce[key] }

// Knows reports whether key has a value, from a file or from the ResourceManager.
func (s *Settings) Knows(key string) bool { return s.reader.set.Has(key) }
