package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

// The fields of an SWF row that a simulation uses, counting from 0.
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

func (t *Trace) readSWF(text io.Reader) error {
	lines := bufio.NewScanner(text)
	lines.Split(scanLines)
	header := map[string]int{}
	line := 1
	for ; lines.Scan(); line++ {
		row, comment, _ := strings.Cut(lines.Text(), ";")
		if fields := strings.Fields(row); len(fields) > 0 {
			// A row that a failed read cut short is not the cause.
			if err := t.readRow(line, fields); err != nil {
				return atLine(line, cmp.Or(lines.Err(), err))
			}
			continue
		}
		key, value, _ := strings.Cut(comment, ":")
		if key = strings.ToLower(strings.TrimSpace(key)); key == "maxprocs" || key == "maxnodes" {
			var n int
			if _, err := fmt.Sscan(value, &n); err == nil && n > 0 && n <= math.MaxInt32 {
				header[key] = n
			}
		}
	}
	t.Processors = cmp.Or(header["maxprocs"], header["maxnodes"])
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return atLine(line, errors.New("the line is longer than 64 KiB, so this is neither SWF nor SLS JSON"))
	case err != nil:
		return atLine(line, err)
	}
	return nil
}

// scanLines ends a line at LF, CRLF or a lone CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (t *Trace) readRow(line int, fields []string) error {
	if len(fields) != len(swfFields) {
		return fmt.Errorf("an SWF row has %d numbers between spaces, and the one that begins %.40q has %d; a comment begins with \";\"",
			len(swfFields), strings.Join(fields, " "), len(fields))
	}
	var row [len(swfFields)]float64
	for i, field := range fields {
		var err error
		if row[i], err = strconv.ParseFloat(field, 64); err != nil || math.IsNaN(row[i]) || math.IsInf(row[i], 0) {
			return fmt.Errorf("field %d (%s) is %.40q, and must be a number, or -1 if unknown", i+1, swfFields[i], field)
		}
	}
	processors := row[swfAllocated]
	if processors <= 0 {
		processors = row[swfRequested]
	}
	if reason := skipReason(&row, processors); reason != "" {
		t.Skip(line, reason)
		return nil
	}
	if processors != math.Trunc(processors) {
		return fmt.Errorf("the number of processors is %v, and must be whole", processors)
	}
	submit, badSubmit := duration("the submission time", row[swfSubmit], time.Second)
	runTime, badRunTime := duration("the run time", row[swfRunTime], time.Second)
	if err := cmp.Or(badSubmit, badRunTime); err != nil {
		return err
	}
	return t.add(Job{
		Line: line, Submit: submit, User: named("user", row[swfUser]), Group: named("group", row[swfGroup]), Rigid: true,
		Tasks: []Task{{Size: Processor, Count: int(min(processors, MaxJobContainers+1)), Duration: runTime}},
	}, 1)
}

func skipReason(row *[len(swfFields)]float64, processors float64) string {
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

func named(kind string, number float64) string {
	if number < 0 {
		return "unknown"
	}
	return kind + strconv.FormatFloat(number, 'f', -1, 64)
}
