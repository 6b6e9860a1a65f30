package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/textfile"
)

const (
	// maxNesting allows two elements for each of 64 levels of queues, and some to spare.
	maxNesting = 200
	// An answer is read in blocks, since a large one has hundreds of megabytes.
	blockBytes      = 64 << 10
	maxBlockBytes   = 64 << 20
	maxValueBytes   = 4 << 20
	maxRecordFields = 4_000_000 // This bounds the fields of one node or application.
	maxQueues       = 200_000
	// maxKeptBytes bounds the elements that wait for the end of an answer. A queue of Hadoop 3.5 has about 10 KiB of them.
	maxKeptBytes = 512 << 20
	elementBytes = 56
)

var (
	errCutShort      = errors.New("it is cut short: save it again")
	errTooDeep       = fmt.Errorf("it is nested deeper than the limit of %d", maxNesting)
	errTooLong       = fmt.Errorf("it has a value longer than the limit of %d MiB", maxValueBytes>>20)
	errTooManyQueues = fmt.Errorf("it has more queues than the limit of %d", maxQueues)
	errTooMuch       = fmt.Errorf("one answer or record in it has more to keep than the limit of %d MiB", maxKeptBytes>>20)
	errTooWide       = fmt.Errorf("a record has more fields than the limit of %d", maxRecordFields)
	errNoAnswer      = errors.New("this part of it is no answer of /ws/v1/cluster/scheduler, /nodes or /apps")
)

var roots = []string{
	"scheduler", "nodes", "node", "apps", "app", "RemoteException",
	"clusterInfo", "nodeLabelsInfo", "nodeLabelInfo",
}

// resourceList has an entry for each type of a resource. It makes up most of an answer, and
// mostly repeats memory and vcores, so the parsers skip it if that is all that it has.
const resourceList = "resourceInformations"

func isUsualList(text []byte, names int) bool {
	return names == 2 && bytes.Contains(text, []byte("vcores")) && bytes.Contains(text, []byte("memory-mb"))
}

// builder makes a tree of elements as a parser finds them. It keeps the elements that are still open on one stack,
// each followed by the children that it has so far.
type builder struct {
	stack []element
	open  []opening
	// spare is unused storage for the children of elements that close. Once a record has been taken, the storage of
	// its children is used again.
	spare []element

	wanted map[string]string // Only elements with these names are made.
	// take is offered each element once it is complete, and reports whether it may go.
	take func(*element, opening) (taken bool, err error)
	line func() int // It returns the line that the parser has reached.

	inRecord   bool
	recordSize int // The present record has this many elements.
	queues     int // The present answer has this many queues.
	keptBytes  int
}

// opening is where an element began.
type opening struct {
	depth int
	line  int // It is set only for a root or a record.
	at    int // This is the element's index in the stack.
	// These are the builder's fields as they were when the element began. They are restored if the element is taken.
	spare     []element
	keptBytes int
}

// parse reads all the answers of a text. If bare is not empty, the JSON is a series of records of that name.
func (b *builder) parse(text io.Reader, isXML bool, bare string) (err error) {
	if isXML {
		err = b.readXML(text)
	} else {
		err = b.readJSON(text, bare)
	}
	return textfile.AtLine(b.line(), err)
}

func isXML(head []byte) bool { return bytes.HasPrefix(head, []byte("<")) }

// add appends an element to the children of the one that is open.
func (b *builder) add(name, value string) error {
	b.stack = append(b.stack, element{name: name, value: value})
	b.recordSize++
	if name == "queueName" {
		b.queues++
	}
	switch {
	case b.inRecord && b.recordSize > maxRecordFields, len(b.stack) > maxRecordFields:
		return errTooWide
	case b.queues > maxQueues:
		return errTooManyQueues
	}
	return b.keep(elementBytes, value)
}

func (b *builder) keep(overhead int, value string) error {
	switch b.keptBytes += overhead + len(value); {
	case len(value) > maxValueBytes:
		return errTooLong
	case b.keptBytes > maxKeptBytes:
		return errTooMuch
	}
	return nil
}

func (b *builder) begin(name string) error {
	opened := opening{depth: len(b.open), at: len(b.stack), spare: b.spare, keptBytes: b.keptBytes}
	if opened.depth == 0 {
		b.queues = 0
	}
	if opened.depth == 0 || opened.depth == 1 && isRecord(name) {
		opened.line, b.inRecord, b.recordSize = b.line(), isRecord(name), 0
	}
	b.open = append(b.open, opened)
	return b.add(name, "")
}

func isRecord(name string) bool { return name == "app" || name == "node" }

func (b *builder) innermostElement() *element { return &b.stack[b.open[len(b.open)-1].at] }

func (b *builder) end() (err error) {
	e, opened := b.innermostElement(), b.open[len(b.open)-1]
	b.open = b.open[:len(b.open)-1]
	e.children = b.stack[opened.at+1:]
	taken := e.isRedundant()
	if !taken {
		taken, err = b.take(e, opened)
	}
	if err != nil && opened.line > 0 {
		return textfile.AtLine(opened.line, err)
	}
	if taken {
		b.stack, b.keptBytes = b.stack[:opened.at], opened.keptBytes
		if len(opened.spare) > len(b.spare) {
			b.spare = opened.spare
		}
		return err
	}
	count := len(e.children)
	if count > len(b.spare) {
		b.spare = make([]element, max(count, 1024))
	}
	copy(b.spare, e.children)
	e.children, b.spare = b.spare[:count:count], b.spare[count:]
	b.stack = b.stack[:opened.at+1]
	return err
}

// blocks yields the text in pieces, each ending where cut says. If cut returns 0, more text is read and it is asked
// again.
func blocks(text io.Reader, cut func([]byte) int) *bufio.Scanner {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, blockBytes), maxBlockBytes)
	scanner.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		end := len(data)
		if !atEnd {
			end = cut(data)
		}
		if end <= 0 {
			return 0, nil, nil
		}
		return end, data[:end], nil
	})
	return scanner
}

// readFailure returns why the blocks ended early, if they did.
func readFailure(scanner *bufio.Scanner) error {
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errTooLong
	case errors.As(err, new(*http.MaxBytesError)):
		return errTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	default:
		return err
	}
}
