package trace

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/suggest"
)

// These are the fields of an SWF row that a simulation uses, counting from 0.
const (
	swfSubmit    = 1
	swfRunTime   = 3
	swfAllocated = 4
	swfRequested = 7
	swfStatus    = 10
	swfUser      = 11
	swfGroup     = 12
)

var swfFields = [...]string{
	"job number", "submission time", "wait time", "run time", "allocated processors", "CPU time",
	"used memory", "requested processors", "requested time", "requested memory", "status",
	"user", "group", "executable", "queue", "partition", "preceding job", "think time",
}

// swfSizes are the keys of the header that have an effect, the better one first.
var swfSizes = []string{"MaxProcs", "MaxNodes"}

// swfOtherKeys are the format's keys that could be taken for a misspelling of those.
var swfOtherKeys = []string{"MaxJobs", "MaxRecords", "MaxQueues", "MaxMemory", "MaxRuntime"}

func (r *reader) readSWF(text *bufio.Reader) error {
	sizes := map[string]int{}
	columns := 0 // The first row has this many.
	err := eachLine(text, func(line int, content []byte) error {
		row, comment, _ := strings.Cut(string(content), ";")
		if fields := strings.Fields(row); len(fields) > 0 {
			columns = cmp.Or(columns, len(fields))
			r.noteSWFColumns(line, len(fields), columns)
			return r.addSWFJob(line, fields)
		}
		if key, value, found := strings.Cut(strings.TrimLeft(comment, ";"), ":"); found {
			r.readSWFHeader(strings.TrimSpace(key), strings.TrimSpace(value), sizes)
		}
		return nil
	})
	r.Processors = cmp.Or(sizes["MaxProcs"], sizes["MaxNodes"])
	return err
}

// swfCount matches a count in the header. The count may have its thousands marked, and be followed by words, as in
// "1,024 (128 nodes)". It does not match 1.024 or 1 024, which could be meant otherwise.
var swfCount = regexp.MustCompile(`^\+?(\d{1,3}(?:[,'_]\d{3})+|\d+)(?:\.0)?(?:$|,?\s+\pL\pL|\s*[(;])`)

func (r *reader) readSWFHeader(key, value string, sizes map[string]int) {
	likely, _ := suggest.Closest(key, slices.Concat(swfOtherKeys, swfSizes))
	if !slices.Contains(swfSizes, likely) {
		return
	}
	if !strings.EqualFold(key, likely) {
		r.noteOnce(key, fmt.Sprintf("%q in the header has no effect: did you mean %q?", key, likely))
		return
	}
	if match := swfCount.FindStringSubmatch(value); match != nil {
		digits := strings.NewReplacer(",", "", "'", "", "_", "").Replace(match[1])
		if count, err := strconv.ParseInt(digits, 10, 32); err == nil && count > 0 {
			sizes[likely] = int(count)
			return
		}
	}
	if value != "-1" {
		r.noteOnce(key, fmt.Sprintf("%s in the header has no effect: it is %.40q, "+
			"and must be a whole number such as 1024", likely, value))
	}
}

func (r *reader) noteSWFColumns(line, columns, inFirstRow int) {
	if columns > len(swfFields) {
		r.note("the columns after the 18th have no effect")
	}
	if columns != inFirstRow {
		r.noteOnce("ragged rows", fmt.Sprintf("line %d has %d columns, and the first row has %d: "+
			"see that no number has a space in it, and that no two rows share a line", line, columns, inFirstRow))
	}
}

func (r *reader) addSWFJob(line int, fields []string) error {
	if len(fields) < len(swfFields) {
		return fmt.Errorf("an SWF row has %d numbers between spaces, and the one that begins %.40q has %d; "+
			`a comment begins with ";"`, len(swfFields), strings.Join(fields, " "), len(fields))
	}
	var row [len(swfFields)]float64
	for i, field := range fields[:len(row)] {
		number, err := strconv.ParseFloat(field, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("field %d (%s) is %.40q, and must be a number, or -1 if unknown", i+1, swfFields[i],
				field)
		}
		row[i] = number
	}
	processors := row[swfAllocated]
	if processors <= 0 {
		processors = row[swfRequested]
	}
	if reason := swfSkipReason(&row, processors); reason != "" {
		r.skip(line, reason)
		return nil
	}
	if processors != math.Trunc(processors) {
		return fmt.Errorf("the number of processors is %v, and must be whole", processors)
	}
	var n numbers
	job := Job{
		Line:   line,
		Submit: n.seconds("the submission time", row[swfSubmit]),
		User:   numbered("user", row[swfUser]),
		Group:  numbered("group", row[swfGroup]),
		Rigid:  true,
	}
	count := int(min(processors, maxJobContainers+1))
	job.Tasks = []Task{{Size: Processor, Count: count, Duration: n.seconds("the run time", row[swfRunTime])}}
	if n.err != nil {
		return n.err
	}
	return r.add(job, 1)
}

func swfSkipReason(row *[len(swfFields)]float64, processors float64) string {
	switch {
	case row[swfSubmit] < 0:
		return "the submission time is unknown"
	case row[swfRunTime] < 0:
		return "the run time is unknown"
	case row[swfRunTime] == 0:
		return "the run time is zero"
	case processors <= 0:
		return "the number of processors is unknown or zero"
	case row[swfStatus] >= 2 && row[swfStatus] <= 4:
		return "it is a part of a job that another row sums up (status 2 to 4)"
	}
	return ""
}

func numbered(kind string, number float64) string {
	if number < 0 {
		return "unknown"
	}
	return kind + strconv.FormatFloat(number, 'f', -1, 64)
}
