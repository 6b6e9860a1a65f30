package trace

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const sacctCommand = "sacct --allusers --allocations --parsable2 --starttime DATE " +
	"--format JobID,User,Account,Partition,Submit,Start,End,Elapsed,AllocCPUS"

// sacctHeader is the line of sacct's output that names the columns.
type sacctHeader struct {
	names     []string
	delimiter string // It is empty if the columns have fixed widths.

	// Each of these is the index of a column, or -1 if the header lacks it.
	id, cluster, user, group, partition int
	submit, start, end, elapsed         int
	processors                          int
}

var (
	sacctName      = regexp.MustCompile(`^([A-Za-z]\w*\+?)?$`)
	sacctDelimiter = regexp.MustCompile(`^[\s"]*\w+"? *([^\w" ]*)`)
	// These columns hold what a user wrote, which may contain the delimiter. sacct does not quote it.
	sacctFreeText = []string{
		"jobname", "comment", "admincomment", "systemcomment", "submitline", "workdir", "constraints",
	}
)

func hasSacctHeader(head []byte) bool {
	lines := bytes.FieldsFunc(head, func(c rune) bool { return c == '\n' || c == '\r' })
	return slices.ContainsFunc(lines, func(line []byte) bool { return parseSacctHeader(string(line)) != nil })
}

// parseSacctHeader returns nil unless a line is all names, of which at least three are known.
func parseSacctHeader(line string) *sacctHeader {
	match := sacctDelimiter.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	h := &sacctHeader{delimiter: match[1]}
	h.names = h.split(line)
	if slices.ContainsFunc(h.names, func(name string) bool { return !sacctName.MatchString(name) }) {
		return nil
	}
	known := 0
	find := func(choices ...string) int {
		for _, choice := range choices {
			isChoice := func(name string) bool { return strings.EqualFold(name, choice) }
			if i := slices.IndexFunc(h.names, isChoice); i >= 0 {
				known++
				return i
			}
		}
		return -1
	}
	h.id = find("JobID", "JobIDRaw")
	h.cluster = find("Cluster")
	h.user = find("User", "UID")
	h.group = find("Account", "Group", "GID")
	h.partition = find("Partition")
	h.submit = find("Submit", "Eligible", "Start")
	h.start = find("Start")
	h.end = find("End")
	h.elapsed = find("ElapsedRaw", "Elapsed")
	h.processors = find("AllocCPUS", "NCPUS", "AllocTRES", "ReqCPUS", "ReqTRES")
	if known < 3 {
		return nil
	}
	return h
}

// check says what keeps the rows under a header from being read.
func (h *sacctHeader) check() error {
	if h.delimiter == "" {
		return errors.New("these columns have fixed widths, which cut values short. Run " + sacctCommand)
	}
	var lacking []string
	if h.user < 0 {
		lacking = append(lacking, "User")
	}
	if h.submit < 0 {
		lacking = append(lacking, "Submit")
	}
	if h.elapsed < 0 && (h.start < 0 || h.end < 0) {
		lacking = append(lacking, "Elapsed (or Start and End)")
	}
	if h.processors < 0 {
		lacking = append(lacking, "AllocCPUS")
	}
	if lacking != nil {
		return fmt.Errorf("the header lacks %s. Run %s", strings.Join(lacking, ", "), sacctCommand)
	}
	return nil
}

// split cuts a line into fields. It honours CSV's quotes only where a spreadsheet may have written them, which is with
// a delimiter of one character other than sacct's own "|".
func (h *sacctHeader) split(line string) []string {
	if h.delimiter == "" {
		return strings.Fields(line)
	}
	fields := strings.Split(line, h.delimiter)
	if len(h.delimiter) == 1 && h.delimiter != "|" && strings.Contains(line, `"`) {
		quoted := csv.NewReader(strings.NewReader(line))
		quoted.Comma = rune(h.delimiter[0])
		if record, err := quoted.Read(); err == nil {
			fields = record
		}
	}
	for i := range fields {
		fields[i] = strings.Trim(fields[i], " \t\u00a0\"")
	}
	return fields
}

// align makes a row as long as the header. Surplus fields can be dropped only
// if they must have come from free text, with no needed column among it.
func (h *sacctHeader) align(fields []string) ([]string, error) {
	surplus := len(fields) - len(h.names)
	if surplus == 0 {
		return fields, nil
	}
	first, last := -1, -1
	for i, name := range h.names {
		if slices.Contains(sacctFreeText, strings.ToLower(name)) {
			last = i
			if first < 0 {
				first = i
			}
		}
	}
	needed := []int{h.id, h.cluster, h.user, h.group, h.partition, h.submit, h.start, h.end, h.elapsed, h.processors}
	ambiguous := slices.ContainsFunc(needed, func(i int) bool { return first < i && i < last })
	if surplus < 0 || first < 0 || ambiguous {
		return nil, fmt.Errorf("the row has %d fields between %q, and the header has %d. "+
			"If a job's name or comment breaks the row, leave that column out", len(fields), h.delimiter, len(h.names))
	}
	return slices.Delete(fields, first, first+surplus), nil
}
