package trace

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/internal/textfile"
)

type format struct {
	name        string
	description string
	read        func(*reader, *bufio.Reader) error
}

var (
	swfFormat     = &format{"SWF", "the Standard Workload Format", (*reader).readSWF}
	slsFormat     = &format{"SLS", "the JSON of Hadoop's Scheduler Load Simulator", (*reader).readSLS}
	rumenFormat   = &format{"Rumen", "the JSON of Hadoop's Rumen", (*reader).readRumen}
	appsFormat    = &format{"apps", "the ResourceManager's /ws/v1/cluster/apps, in JSON or XML", (*reader).readApps}
	summaryFormat = &format{"summary", "a ResourceManager log with ApplicationSummary lines", (*reader).readSummaries}
	sacctFormat   = &format{"sacct", "the output of Slurm's sacct --parsable2, with its header", (*reader).readSacct}

	formats = []*format{swfFormat, slsFormat, rumenFormat, appsFormat, summaryFormat, sacctFormat}
)

// Formats returns the names of the formats that a trace may have.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, strings.ToLower(f.name))
	}
	return names
}

// formatNamed returns the format with a name, or nil if the name is empty.
func formatNamed(name string) (*format, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return nil, nil
	}
	for _, f := range formats {
		if strings.EqualFold(name, f.name) {
			return f, nil
		}
	}
	return nil, fmt.Errorf("there is no trace format %q. %s", name, knownFormats())
}

func knownFormats() string {
	list := "The content chooses among these, unless --trace-format names one:"
	for _, f := range formats {
		list += fmt.Sprintf("\n  %-8s %s", strings.ToLower(f.name), f.description)
	}
	return list
}

// read reads a text in the chosen format. If chosen is nil, the content decides.
func (r *reader) read(chosen *format, text *bufio.Reader) (err error) {
	if chosen == nil {
		if chosen, err = detect(textfile.Head(text)); err != nil {
			return err
		}
	}
	r.Format = chosen.name
	err = chosen.read(r, text)
	if errors.Is(err, errNoSummaries) {
		return fmt.Errorf("%w. %s", err, knownFormats())
	}
	return err
}

// These patterns are the signs of each format in the head of a file.
var (
	jsonStart  = regexp.MustCompile(`^(\{|/[/*]|\[\s*([{\]]|/[/*]|$))`)
	slsKey     = jsonKey(`job\.[a-z.]+\.(ms|name)|job\.tasks|job\.id|num\.nodes`)
	rumenKey   = jsonKey(`jobID|mapTasks|reduceTasks`)
	nodesKey   = jsonKey(`nodes|rack`)
	slurmKey   = regexp.MustCompile(`"(job_id|[Ss]lurm)"\s*:|"openapi/`)
	recipeKey  = jsonKey(`workloads`)
	swfStart   = regexp.MustCompile(`^(;|$|[-+]?[\d.]+[ \t]+\S+[ \t]+[-+]?[\d.]+(\s|$))`)
	logMessage = regexp.MustCompile(`\b(INFO|WARN|DEBUG)\b|appId=application_`)
)

func jsonKey(names string) *regexp.Regexp { return regexp.MustCompile(`"(` + names + `)"\s*:`) }

func detect(head []byte) (*format, error) {
	isJSON := jsonStart.Match(head)
	kind := dump.KindOf(head)
	switch {
	case isJSON && rumenKey.Match(head):
		return rumenFormat, nil
	case isJSON && slsKey.Match(head):
		return slsFormat, nil
	case kind == dump.AppsAnswer || kind == dump.Exception:
		return appsFormat, nil
	case kind == dump.SchedulerAnswer:
		return nil, errors.New("this is a tree of queues, not a list of jobs: simulate takes it as --config")
	case isJSON && slurmKey.Match(head):
		return nil, errors.New("this is the JSON of Slurm: save the jobs with sacct --parsable2 in place of --json")
	case isJSON && recipeKey.Match(head):
		return nil, errors.New("this is a SYNTH recipe, not a trace. " + knownFormats())
	case isJSON && nodesKey.Match(head), kind == dump.NodesAnswer:
		return nil, errors.New("this is a list of nodes, not of jobs: simulate takes it as --nodes-file")
	case swfStart.Match(head):
		return swfFormat, nil
	case dump.Mishap("it", head) != nil:
		return nil, dump.Mishap("it", head)
	case hasSacctHeader(head):
		return sacctFormat, nil
	case logMessage.Match(head): // The log's first summary may come much later.
		return summaryFormat, nil
	case isJSON && (head[0] == '/' || !strings.Contains(string(head), `"`)): // The keys may follow a long comment.
		return slsFormat, nil
	}
	return nil, errors.New("this is no known kind of trace. " + knownFormats())
}
