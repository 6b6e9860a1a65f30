package dump

import (
	"bytes"
	"fmt"
	"regexp"
)

// maxBytes bounds an answer that is kept as state.
const maxBytes = 2 << 30

var errTooLarge = fmt.Errorf("it is larger than the limit of %d GiB", maxBytes>>30)

// Kind is what a text holds.
type Kind uint8

// These are the kinds of text. A configuration is recognised by its keys or its file's name, and not by how it starts,
// so [KindOf] returns Other for one.
const (
	Other Kind = iota
	SchedulerAnswer
	NodesAnswer
	AppsAnswer
	InfoAnswer
	LabelsAnswer
	Exception // The ResourceManager served an error.
	Configuration
)

// form is a way in which an answer may start.
type form struct {
	kind  Kind
	start *regexp.Regexp
	bare  string // It names the records if they stand alone or in an array, as jq prints them.
}

var (
	forms = []form{
		{kind: SchedulerAnswer, start: start(`"scheduler"\s*:\s*\{\s*"schedulerInfo"`, `scheduler`)},
		{kind: NodesAnswer, start: listingStart("node")},
		{kind: AppsAnswer, start: listingStart("app")},
		{kind: InfoAnswer, start: start(`"clusterInfo"`, `clusterInfo`)},
		{kind: LabelsAnswer, start: start(`"nodeLabelInfo"`, `nodeLabelsInfo`)},
		{kind: Exception, start: start(`"RemoteException"`, `RemoteException`)},
		{kind: NodesAnswer, start: bareStart(`nodeHostName|availMemoryMB`), bare: "node"},
		{kind: AppsAnswer, start: bareStart(`memorySeconds|startedTime`), bare: "app"},
	}
	htmlPage    = regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|h1)`)
	comments    = regexp.MustCompile(`^((//.*|/\*(?s:.*?)\*/)\s*)+`)
	standbyPage = regexp.MustCompile(`^\s*This is standby RM`)
	noActive    = regexp.MustCompile(`^\s*(Can not find any|There is no) active RM`)
)

func start(json, xml string) *regexp.Regexp {
	return regexp.MustCompile(`^(\[?\s*\{\s*(` + json + `)|(<!--(?s:.*?)-->\s*|<[?!][^>]*>\s*)*<(` + xml + `)[\s/>])`)
}

// listingStart matches the start of a list of records. It allows for the ways in which Hadoop writes an empty list,
// and for one record alone.
func listingStart(record string) *regexp.Regexp {
	const json = `"%ss"\s*:\s*(null|""|\{\s*(\}|"%[1]s"))|"%[1]s"\s*:\s*[[{]`
	return start(fmt.Sprintf(json, record), record+"s?")
}

func bareStart(keys string) *regexp.Regexp {
	return regexp.MustCompile(`^\[?\s*\{(?s:.*?)"(` + keys + `)"\s*:`)
}

func formOf(head []byte) form {
	for _, f := range forms {
		if f.start.Match(head) {
			return f
		}
	}
	return form{}
}

// KindOf returns the kind of answer that a text holds, given its [textfile.Head].
func KindOf(head []byte) Kind { return formOf(head).kind }

// Mishap recognises the texts that are often saved by mistake in place of an answer, such as a login page, and returns
// an error that says what to do. The message starts with subject. It returns nil for any other text.
func Mishap(subject string, head []byte) error {
	var what string
	switch {
	case len(head) == 0:
		what = "is empty: a standby ResourceManager may answer so, unless curl is given -L"
	case htmlPage.Match(head):
		what = "is an HTML page, such as an error or a login, and not an answer of the REST API"
	case standbyPage.Match(head):
		what = "is the reply of a standby ResourceManager: ask the active one, or give curl -L"
	case noActive.Match(head):
		what = "is the reply of a standby ResourceManager that knows of no active one"
	case bytes.HasPrefix(head, []byte("HTTP/")):
		what = "starts with HTTP headers: save it without curl's -i"
	case bytes.HasPrefix(head, []byte("```")):
		what = "starts with a fence of Markdown: remove the lines of backticks"
	case comments.Match(head) && KindOf(comments.ReplaceAll(head, nil)) != Other:
		what = "starts with a comment, which an answer's JSON may not have: remove it"
	default:
		return nil
	}
	return fmt.Errorf("%s %s", subject, what)
}
