package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/headroom/headroom/cluster/dump"
)

var (
	errNoSummaries = errors.New("it has no ApplicationSummary line, " +
		"which the ResourceManager may write to a file of its own, such as rm-appsummary.log")

	// summaryStart matches the start of a summary. It does not require the logger's name, which a log's layout may
	// shorten or drop.
	summaryStart = regexp.MustCompile(`^appId=application_\d+_\d+,name=`)
)

// readSummaries reads the line that a ResourceManager logs as each application ends, among any others.
func (r *reader) readSummaries(text *bufio.Reader) error {
	found := false
	fields := map[string]scalar{}
	err := eachLine(text, func(line int, content []byte) error {
		start := bytes.Index(content, []byte("appId=application_"))
		if start < 0 {
			return nil
		}
		if !summaryStart.Match(content[start:]) && !bytes.Contains(content[:start], []byte("ApplicationSummary")) {
			return nil
		}
		found = true
		splitSummary(string(content[start:]), fields)
		return r.addSummary(line, fields)
	})
	if err == nil && !found {
		return errNoSummaries
	}
	return err
}

// splitSummary fills fields from key=value pairs between commas. In a value, a
// backslash stands before each comma, equals sign and backslash, so that the name
// of an application cannot pass for another field.
func splitSummary(summary string, fields map[string]scalar) {
	clear(fields)
	start := 0
	for i := 0; i <= len(summary); i++ {
		switch {
		case i+1 < len(summary) && summary[i] == '\\':
			i++
		case i == len(summary) || summary[i] == ',':
			key, value, _ := strings.Cut(summary[start:i], "=")
			key = strings.TrimSpace(key)
			if fields[key] == "" {
				fields[key] = scalar(value)
			}
			start = i + 1
		}
	}
}

var summaryEscapes = strings.NewReplacer(`\,`, ",", `\=`, "=", `\\`, `\`)

func (r *reader) addSummary(line int, fields map[string]scalar) error {
	if fields["finishTime"] == "" || fields["memorySeconds"] != "" && fields["vcoreSeconds"] == "" {
		r.skip(line, "the line is cut short")
		return nil
	}
	var n numbers
	number := func(key string) int64 { return n.known(key, fields[key], 1e18) }
	name := func(key string) string { return summaryEscapes.Replace(fields[key].text()) }
	app := dump.Record{
		ID: name("appId"), User: name("user"), Queue: name("queue"), Partition: dump.Label(name("applicationNodeLabel")),
		Submit: cmp.Or(number("submitTime"), number("startTime")), Launch: number("launchTime"),
		End: number("finishTime"), HasEnded: true, HasTotals: fields["memorySeconds"] != "",
		MemorySeconds: number("memorySeconds"), VCoreSeconds: number("vcoreSeconds"),
	}
	if n.err != nil {
		return n.err
	}
	return r.addTotals(line, app)
}
