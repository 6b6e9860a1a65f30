package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// maxNesting allows two elements for each of 64 levels of queues, and some to spare.
	maxNesting = 200
	// An answer is read in blocks, since a large one has hundreds of megabytes.
	blockBytes    = 256 << 10
	maxBlockBytes = 64 << 20
)

// The errors of parse complete a sentence that starts with the file.
var (
	errCutShort = errors.New("is cut short: save it again")
	errTooDeep  = fmt.Errorf("is nested deeper than the limit of %d", maxNesting)
	errTrailing = errors.New("has more text after the answer: save each answer in a file of its own")
)

// resourceList has an entry for each type of a resource. It makes up most of an answer, and
// mostly repeats memory and vcores, so the parsers skip it unless it has more than two names.
const resourceList = "resourceInformations"

// builder makes a tree of elements. Those that are open have their children at the end of one stack.
type builder struct {
	stack []element
	open  []opening
	// spare holds the children of closed elements. Those of a record that is taken are written over.
	spare []element
	take  func(e *element, depth int) bool
}

type opening struct {
	at    int       // in stack
	spare []element // as it was
}

// parse returns an element whose only child is the document's root.
func parse(a answer, take func(*element, int) bool) (*element, error) {
	b := &builder{take: take}
	read := b.readXML
	if bytes.HasPrefix(bytes.TrimSpace(a.head), []byte("{")) {
		read = b.readJSON
	}
	err := read(a.text)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	return &element{children: b.stack}, err
}

func (b *builder) begin(name string) {
	b.open = append(b.open, opening{len(b.stack), b.spare})
	b.stack = append(b.stack, element{name: name})
}

func (b *builder) innermostElement() *element { return &b.stack[b.open[len(b.open)-1].at] }

func (b *builder) end() {
	e, opened := b.innermostElement(), b.open[len(b.open)-1]
	b.open = b.open[:len(b.open)-1]
	e.children = b.stack[opened.at+1:]
	if e.isRedundant() || b.take(e, len(b.open)) {
		b.stack = b.stack[:opened.at]
		if len(opened.spare) > len(b.spare) {
			b.spare = opened.spare
		}
		return
	}
	count := len(e.children)
	if count > len(b.spare) {
		b.spare = make([]element, max(count, 1024))
	}
	copy(b.spare, e.children)
	e.children, b.spare = b.spare[:count:count], b.spare[count:]
	b.stack = b.stack[:opened.at+1]
}

// blocks yields the text in pieces, each ending where cut says. If that is 0, the piece grows.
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
		return fmt.Errorf("has a text longer than the limit of %d MiB", maxBlockBytes>>20)
	case err != nil:
		return fmt.Errorf("cannot be read: %w", err)
	}
	return nil
}
