package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/cluster/dump"
)

// addRemoteFlags adds the flags by which a command reaches a ResourceManager. The argument what names, for the help,
// what the command fetches.
func addRemoteFlags(command *cobra.Command, remote *dump.Remote, what string) {
	flags := command.Flags()
	flags.StringArrayVar(&remote.Addresses, "rm", nil,
		"fetch "+what+" from the ResourceManager's web `URL`; repeat it for each standby")
	flags.DurationVar(&remote.Timeout, "timeout", 30*time.Second, "how long --rm may take")
	flags.StringVar(&remote.CAFile, "ca-file", "", "trust the certificates in this PEM `file` for --rm")
}

func checkRemote(remote dump.Remote) error {
	switch {
	case remote.Timeout <= 0:
		return fmt.Errorf("--timeout is %v, and must be above 0s", remote.Timeout)
	case remote.CAFile != "" && len(remote.Addresses) == 0:
		return errors.New("--ca-file needs --rm")
	}
	return nil
}
