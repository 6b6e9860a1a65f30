package main

import (
	"testing"

	"github.com/headroom/headroom/properties"
)

func TestGuarantees(t *testing.T) { properties.Test(t, open) }
