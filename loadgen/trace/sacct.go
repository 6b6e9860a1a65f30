package trace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// readSacct reads the output of Slurm's sacct. Anything may stand above its
// header, and several outputs may follow one another.
func (r *reader) readSacct(text *bufio.Reader) error {
	var header *sacctHeader
	err := eachLine(text, func(line int, content []byte) error {
		row := string(content)
		if header == nil || !strings.ContainsAny(row, "0123456789") {
			if found := parseSacctHeader(row); found != nil {
				header = found
				return header.check()
			}
		}
		if header == nil || strings.Trim(row, header.delimiter+" \t\"") == "" {
			return nil
		}
		fields, err := header.align(header.split(row))
		if err != nil {
			return err
		}
		return r.addSacctJob(line, &sacctRow{sacctHeader: header, fields: fields})
	})
	if err == nil && header == nil {
		return errors.New("it has no line that names the columns. Run " + sacctCommand)
	}
	return err
}

type sacctRow struct {
	*sacctHeader
	fields []string
	numbers
}

func (r *reader) addSacctJob(line int, row *sacctRow) error {
	// A job step has a dot in its id, and no user of its own.
	if strings.Contains(row.value(row.id), ".") || row.id < 0 && row.value(row.user) == "" {
		r.skip(line, "it is a job step, not a job")
		return nil
	}
	submit, submitKnown := row.time(row.submit)
	start, startKnown := row.time(row.start)
	end, ended := row.time(row.end)
	// Elapsed leaves out any suspension, and a change of the clocks does not spoil it.
	runTime, timed := row.runTime()
	if !timed && startKnown && ended {
		runTime, timed = end-start, true
	}
	processors := row.processorCount()
	switch {
	case row.err != nil:
		return row.err
	case row.start >= 0 && !startKnown, timed && runTime == 0 && processors == 0:
		r.skip(line, "it never started")
	case !timed && !ended:
		r.skip(line, "it was still running, and there is no Elapsed to say for how long")
	case runTime <= 0:
		r.skip(line, "the run time is unknown or zero")
	case !submitKnown:
		r.skip(line, "the submission time is unknown")
	case processors == 0:
		r.skip(line, "the number of processors is unknown or zero")
	default:
		if !startKnown {
			start = max(submit, end-runTime)
		}
		r.noteSacctAssumptions(row, ended)
		user := r.user(row.value(row.user))
		return r.record(row.identity(), Job{
			Line:   line,
			Submit: submit,
			User:   user,
			Group:  r.name(cmp.Or(row.value(row.group), user)),
			Queue:  r.name(row.value(row.partition)),
			Tasks:  []Task{{Size: Processor, Count: processors, Duration: runTime}},
			Rigid:  true,
		}, span{start, start + runTime})
	}
	return nil
}

func (r *reader) noteSacctAssumptions(row *sacctRow, ended bool) {
	r.note("each processor of a job is a container of 1 GiB and 1 vcore, " +
		"which starts without waiting for the others. Memory, GPUs and dependencies are left out")
	if name := row.names[row.submit]; !strings.EqualFold(name, "Submit") {
		r.note("there is no Submit column, so a job is submitted at its " + name)
	}
	if row.end >= 0 && !ended {
		r.note(runningNote)
	}
}

func (row *sacctRow) value(column int) string {
	if column < 0 {
		return ""
	}
	return row.fields[column]
}

// identity returns a key that is the same only for rows of the same job. It includes the submission time, since Slurm
// uses an id again when it requeues a job, and when ids run out.
func (row *sacctRow) identity() string {
	if row.value(row.id) == "" {
		return ""
	}
	return row.value(row.cluster) + " " + row.value(row.id) + " " + row.value(row.submit)
}

func isUnknown(value string) bool {
	return value == "" || value == "Unknown" || value == "None" || value == "INVALID"
}

var sacctLayouts = []string{"2006-01-02T15:04:05", time.DateTime, time.RFC3339, "2006-01-02T15:04:05Z0700"}

// time returns a column's time since the Unix epoch. sacct gives local time with no zone, which is read as UTC.
func (row *sacctRow) time(column int) (_ time.Duration, known bool) {
	value := row.value(column)
	if isUnknown(value) {
		return 0, false
	}
	name := row.names[column]
	if !strings.ContainsFunc(value, func(c rune) bool { return c < '0' || c > '9' }) {
		return time.Duration(row.whole(name, value, 0, int64(MaxTime.Seconds()))) * time.Second, true
	}
	for _, layout := range sacctLayouts {
		at, err := time.Parse(layout, value)
		if err != nil {
			continue
		}
		since := at.Sub(time.Unix(0, 0))
		if since < 0 || since > MaxTime {
			row.fail(fmt.Errorf("%s is %q, and must be within 70 years from 1970", name, value))
		}
		return since, true
	}
	row.fail(fmt.Errorf("%s is %.40q, and must be a time such as 2024-01-31T23:59:00, or in Unix seconds: "+
		"run sacct with SLURM_TIME_FORMAT=standard", name, value))
	return 0, false
}

var sacctElapsed = regexp.MustCompile(`^(?:(?:(\d+)-)?(\d+):)?(\d+):(\d\d(?:\.\d+)?)$`)

func (row *sacctRow) runTime() (_ time.Duration, known bool) {
	value := row.value(row.elapsed)
	if isUnknown(value) {
		return 0, false
	}
	name := row.names[row.elapsed]
	if strings.EqualFold(name, "ElapsedRaw") {
		return time.Duration(row.whole(name, value, 0, int64(MaxTime.Seconds()))) * time.Second, true
	}
	parts := sacctElapsed.FindStringSubmatch(value)
	if parts == nil {
		row.fail(fmt.Errorf("%s is %.40q, and must have the form [DD-[HH:]]MM:SS", name, value))
		return 0, false
	}
	var seconds float64
	for i, unit := range []float64{24 * 3600, 3600, 60, 1} {
		amount, _ := strconv.ParseFloat(parts[i+1], 64) // A part that is absent gives zero.
		seconds += amount * unit
	}
	return row.seconds(name, seconds), true
}

var tresProcessors = regexp.MustCompile(`(?:^|,)cpu=([^,]*)`)

func (row *sacctRow) processorCount() int {
	name, value := row.names[row.processors], row.value(row.processors)
	if strings.HasSuffix(strings.ToUpper(name), "TRES") {
		match := tresProcessors.FindStringSubmatch(value)
		if match == nil {
			return 0
		}
		value = match[1]
	}
	if isUnknown(value) {
		return 0
	}
	// sacct may shorten 2048 to 2K, and 1536 to 1.50K.
	if thousands, shortened := strings.CutSuffix(value, "K"); shortened {
		if amount, err := strconv.ParseFloat(thousands, 64); err == nil {
			value = fmt.Sprint(math.Round(amount * 1024))
		}
	}
	return int(row.whole(name, value, 0, math.MaxInt32))
}
