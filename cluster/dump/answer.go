package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/headroom/headroom/cluster/internal/hadoopconf"
	"github.com/headroom/headroom/internal/textfile"
)

const (
	headBytes = 4096    // are enough to tell an answer's kind
	maxBytes  = 2 << 30 // of one answer
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d GiB", maxBytes>>30)

// answer is a text that is yet to be read, of which the start is known.
type answer struct {
	source string
	head   []byte
	text   io.Reader // from the start
}

func newAnswer(source string, r io.Reader) (answer, error) {
	text := bufio.NewReaderSize(&bounded{textfile.Decode(bufio.NewReaderSize(r, blockBytes)), maxBytes}, headBytes)
	head, err := text.Peek(headBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return answer{source, bytes.Clone(head), text}, err
}

// bounded fails past its limit, where an io.LimitedReader would make the text look cut short.
type bounded struct {
	io.Reader
	left int64
}

func (b *bounded) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	b.left -= int64(n)
	if b.left < 0 {
		return n, errTooLarge
	}
	return n, err
}

type kind uint8

const (
	other kind = iota
	schedulerAnswer
	nodesAnswer
	appsAnswer
	exception
)

var (
	starts = map[kind]*regexp.Regexp{
		schedulerAnswer: start(`"scheduler"\s*:\s*\{\s*"schedulerInfo"`, `scheduler`),
		nodesAnswer:     start(`"nodes"\s*:\s*(null|""|\{\s*(\}|"node"))`, `nodes`),
		appsAnswer:      start(`"apps"\s*:\s*(null|""|\{\s*(\}|"app"))|"app"\s*:\s*\{`, `apps|app`),
		exception:       start(`"RemoteException"`, `RemoteException`),
	}
	htmlPage    = regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|h1)`)
	standbyPage = regexp.MustCompile(`^\s*This is standby RM`)
	noActive    = regexp.MustCompile(`^\s*(Can not find any|There is no) active RM`)
)

func start(json, xml string) *regexp.Regexp {
	return regexp.MustCompile(`^\s*(\{\s*(` + json + `)|(<\?.*?\?>\s*|<!--(?s:.*?)-->\s*)*<(` + xml + `)[\s/>])`)
}

func (a answer) kind() kind {
	for kind, start := range starts {
		if start.Match(a.head) {
			return kind
		}
	}
	return other
}

// mishap names what stands in place of an answer, or returns nil.
func (a answer) mishap() error {
	var what string
	switch {
	case len(a.head) < headBytes && len(bytes.TrimSpace(a.head)) == 0:
		what = "is empty: a standby ResourceManager may answer so, unless curl is given -L"
	case htmlPage.Match(a.head):
		what = "is an HTML page, such as an error or a login, and not an answer of the REST API"
	case standbyPage.Match(a.head):
		what = "is the reply of a standby ResourceManager: ask the active one, or give curl -L"
	case noActive.Match(a.head):
		what = "is the reply of a standby ResourceManager that knows of no active one"
	case bytes.HasPrefix(a.head, []byte("HTTP/")):
		what = "starts with HTTP headers: save it without curl's -i"
	case bytes.HasPrefix(a.head, []byte("\x1f\x8b")):
		what = "is compressed: unpack it first"
	default:
		return nil
	}
	return fmt.Errorf("%s %s", a.source, what)
}

// addAsConfig reports false if the text has no key of YARN's.
func (s *State) addAsConfig(a answer) (relevant bool, err error) {
	config := hadoopconf.File{Path: a.source}
	if config.Text, err = io.ReadAll(io.LimitReader(a.text, hadoopconf.MaxFileBytes+1)); err != nil {
		return false, err
	}
	relevant, err = new(hadoopconf.Set).Lay(config)
	if relevant && err == nil {
		s.addConfig(config)
	}
	return relevant, err
}

func (s *State) addConfig(file hadoopconf.File) {
	s.Configs, s.Sources = append(s.Configs, file), append(s.Sources, file.Path)
}
