package main

import (
	"testing"

	"github.com/headroom/headroom/properties"
)

func TestProperties(t *testing.T) { properties.Test(t, open) }
