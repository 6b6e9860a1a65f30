package settings

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/capacity"
)

const (
	classes = "org.apache.hadoop.yarn.util.resource."
	// DominantClass is the value of CalculatorSetting that counts every resource.
	DominantClass = classes + "DominantResourceCalculator"
)

func (r *reader) readScheduler() {
	const calculatorKey = Prefix + CalculatorSetting
	switch class, given := r.text(calculatorKey); {
	case class == DominantClass:
		r.calculator = capacity.DominantCalculator
	case given && class != classes+"DefaultResourceCalculator":
		r.fail(calculatorKey, "is %q, and must be %sDefaultResourceCalculator or %[2]sDominantResourceCalculator",
			class, classes)
	}

	r.legacy = r.flag(Prefix+LegacyMode, true)
	const schedulerKey = "yarn.resourcemanager.scheduler.class"
	if class, given := r.text(schedulerKey); given && !strings.HasSuffix(class, "CapacityScheduler") &&
		!strings.HasSuffix(class, ".headroom.yarn.HeadroomScheduler") {
		r.warn(schedulerKey, "is %q, and only the Capacity Scheduler is modelled", class)
	}
}

func (r *reader) minAllocation() capacity.Resource {
	minimum := capacity.Resource{
		MemoryMB: r.positiveInteger(MinMemoryKey, 1024),
		VCores:   r.positiveInteger("yarn.scheduler.minimum-allocation-vcores", 1),
	}
	for key, rest := range r.under("yarn.resource-types.") {
		name, isMinimum := strings.CutSuffix(rest, ".minimum-allocation")
		if !isMinimum {
			continue
		}
		if text, _ := r.text(key); text != "0" {
			amount, err := r.types.Parse(fmt.Sprintf("%s=%s", name, text))
			if err != nil {
				r.fail(key, "is not an amount: %v", err)
				break
			}
			i, _ := r.types.Index(name)
			minimum = minimum.With(i, amount.At(i))
		}
	}
	return minimum
}
