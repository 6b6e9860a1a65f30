package main

import (
	"github.com/apache/yunikorn-core/pkg/common/resources"

	"github.com/headroom/headroom/capacity"
)

// resourceNames are YuniKorn's names for the components of a [capacity.Resource].
var resourceNames = [capacity.Dimensions]string{"memory", "vcore", "third", "fourth"}

func toYuniKorn(amount capacity.Resource) *resources.Resource {
	converted := resources.NewResource()
	for i, name := range resourceNames {
		if amount.At(i) != 0 {
			converted.Resources[name] = resources.Quantity(amount.At(i))
		}
	}
	return converted
}

func fromYuniKorn[Quantity ~int64](quantities map[string]Quantity) (amount capacity.Resource) {
	for i, name := range resourceNames {
		amount = amount.With(i, int64(quantities[name]))
	}
	return amount
}
