package main

import (
	"errors"

	"github.com/headroom/headroom/harness"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/properties"
)

// scopeFlags holds the flags --known and --only, which narrow checks and audits alike.
type scopeFlags struct {
	known string
	only  []string
}

func (f *scopeFlags) addKnown(command *cobra.Command) {
	command.Flags().StringVar(&f.known, "known", "",
		"keep clear of the accepted departures in a `FILE`, and fail only on others")
}

func (f *scopeFlags) addOnly(command *cobra.Command) {
	command.Flags().StringSliceVar(&f.only, "only", nil,
		"examine only these properties, or the component users-manager or node-tracker")
}

func addAgainstFlag(command *cobra.Command, old *string, what string) {
	command.Flags().StringVar(old, "against", "", "fail only on what this old build does not do too: "+what)
}

// findOld returns the old build that --against names, or nil if that flag is not given.
func findOld(command *cobra.Command, text string) (*harness.Spec, error) {
	if !command.Flags().Changed("against") {
		return nil, nil
	}
	specs, err := harness.Find(text)
	if err != nil {
		return nil, err
	}
	return &specs[0], nil
}

// apply sets the scope in options.
func (f *scopeFlags) apply(command *cobra.Command, options *properties.Options) (err error) {
	given := command.Flags().Changed
	if given("only") && len(f.only) == 0 {
		return errors.New("--only names no property or component")
	}
	lowerCaseAll(f.only)
	options.Only = f.only
	if given("known") {
		options.Known, err = properties.ReadKnown(f.known)
	}
	return err
}
