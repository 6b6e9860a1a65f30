package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/properties"
)

// checkPrinter shows each report as it comes, or all of them at the end as JSON.
type checkPrinter struct {
	command *cobra.Command
	json    bool

	last     *properties.Report
	verdicts []string
	reports  []json.RawMessage
	err      error
}

func (p *checkPrinter) status(text string) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.command.PrintErr("\r\x1b[K", text)
	}
}

func (p *checkPrinter) progress(plugin string, batch int) {
	p.status(fmt.Sprintf("checking %s, batch %d", display.Text(plugin), batch+1))
}

func (p *checkPrinter) found(finding string) {
	p.status("")
	p.command.PrintErrln("Found:", display.Text(finding))
}

func (p *checkPrinter) checked(plugin string, report *properties.Report, unsaved error) {
	p.status("")
	p.last = report
	if unsaved != nil {
		p.command.PrintErrln("headroom:", unsaved)
	}
	var err error
	if p.json {
		var encoded json.RawMessage
		encoded, err = report.JSON(plugin)
		p.reports = append(p.reports, encoded)
	} else {
		_, err = fmt.Fprintf(p.command.OutOrStdout(), "%s: %v\n", plugin, report)
		p.verdicts = append(p.verdicts, fmt.Sprint(plugin, " ", report.Verdict()))
	}
	p.err = cmp.Or(p.err, err)
}

func (p *checkPrinter) sumUp() error {
	out := p.command.OutOrStdout()
	if !p.json {
		_, err := fmt.Fprintln(out, strings.Join(p.verdicts, ", "))
		return cmp.Or(p.err, err)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return cmp.Or(p.err, encoder.Encode(struct {
		Version int               `json:"version"`
		Plugins []json.RawMessage `json:"plugins"`
	}{1, append([]json.RawMessage{}, p.reports...)}))
}
