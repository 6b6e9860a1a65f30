package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"

	lexer "github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// xmlReader takes tokens from a lexer, as encoding/xml is several times too slow for a large answer.
type xmlReader struct {
	*builder
	tags   []byte // It holds the names of all open elements. The builder has only the wanted ones.
	starts []int  // It holds the offset of each name in tags.

	input   *lexer.Input // This is the block that is being read.
	counted int          // The count of lines covers this many bytes of it.
	lines   int
}

func (b *builder) readXML(text io.Reader) error {
	x, scanner := &xmlReader{builder: b, input: lexer.NewInputBytes(nil)}, blocks(text, beforeLastTag)
	b.line = x.countLines
	for scanner.Scan() {
		if err := x.readBlock(scanner.Bytes()); err != nil {
			return cmp.Or(readFailure(scanner), err) // A failure to read can end the last block inside a tag.
		}
	}
	if err := readFailure(scanner); err != nil {
		return err
	}
	if len(x.starts) > 0 {
		return errCutShort
	}
	return nil
}

func (x *xmlReader) countLines() int {
	x.lines += bytes.Count(x.input.Bytes()[x.counted:x.input.Offset()], newline)
	x.counted = x.input.Offset()
	return 1 + x.lines
}

// beforeLastTag returns an offset near the end of data that is inside no tag, comment or CDATA section.
func beforeLastTag(data []byte) int {
	end := bytes.LastIndexByte(data, '<')
	for _, marks := range [][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}} {
		if !bytes.Contains(data, []byte("!")) {
			break
		}
		if start := bytes.LastIndex(data, []byte(marks[0])); start >= 0 && start < end &&
			!bytes.Contains(data[start:end], []byte(marks[1])) {
			end = start
		}
	}
	return end
}

func (x *xmlReader) readBlock(block []byte) error {
	input := lexer.NewInputBytes(block)
	x.input, x.counted = input, 0
	defer input.Restore()
	defer x.countLines()
	for tokens := xml.NewLexer(input); ; {
		var err error
		switch token, data := tokens.Next(); token {
		case xml.ErrorToken:
			if !errors.Is(tokens.Err(), io.EOF) {
				return errors.New("bad XML: a NUL character")
			}
			return nil
		case xml.StartTagToken:
			err = x.start(tokens.Text())
		case xml.AttributeToken:
			if x.isWanted() && string(tokens.Text()) == "xsi:type" {
				err = x.add("type", string(bytes.Trim(tokens.AttrVal(), `"'`)))
			}
		case xml.StartTagCloseToken:
			input.Move(x.skippable(block[input.Offset():]))
			input.Skip()
		case xml.TextToken:
			if text := bytes.TrimSpace(data); x.isWanted() && len(text) > 0 {
				if x.innermostElement().name == "accessControlList" {
					text = data // A space at the start of an ACL says that it names only groups.
				}
				err = x.setText(html.UnescapeString(string(text)))
			} else if len(x.starts) == 0 && len(bytes.Trim(text, "\ufeff")) > 0 {
				err = errNoAnswer
			}
		case xml.CDATAToken:
			if x.isWanted() {
				err = x.setText(string(tokens.Text()))
			}
		case xml.StartTagCloseVoidToken:
			err = x.close(x.innermost())
		case xml.EndTagToken:
			if !bytes.HasSuffix(data, []byte(">")) {
				return errCutShort
			}
			err = x.close(tokens.Text())
		}
		if err != nil {
			return err
		}
	}
}

func (x *xmlReader) isWanted() bool { return len(x.starts) > 0 && len(x.starts) == len(x.open) }

func (x *xmlReader) innermost() []byte {
	if len(x.starts) == 0 {
		return nil
	}
	return x.tags[x.starts[len(x.starts)-1]:]
}

func (x *xmlReader) start(tag []byte) (err error) {
	switch {
	case len(x.starts) == maxNesting:
		return errTooDeep
	case len(x.tags)+len(tag) > maxValueBytes:
		return errTooLong
	case len(x.starts) == 0 && !slices.Contains(roots, string(tag)):
		return errNoAnswer
	case len(x.starts) == len(x.open):
		if name, wanted := x.wanted[string(tag)]; wanted {
			err = x.begin(name)
		}
	}
	x.starts, x.tags = append(x.starts, len(x.tags)), append(x.tags, tag...)
	return err
}

// skippable returns how many bytes after a start tag can be skipped. That is the content of a list of resources which
// only repeats memory and vcores, and otherwise nothing.
func (x *xmlReader) skippable(rest []byte) int {
	if string(x.innermost()) != resourceList {
		return 0
	}
	end := bytes.Index(rest, []byte("/"+resourceList+">")) - 1
	if end < 0 || !isUsualList(rest[:end], bytes.Count(rest[:end], []byte("name>"))/2) {
		return 0
	}
	return end
}

// setText keeps the first piece of an element's text, and drops any other. Hadoop never writes more than one.
func (x *xmlReader) setText(text string) error {
	if e := x.innermostElement(); e.value == "" {
		e.value = text
		return x.keep(0, text)
	}
	return nil
}

func (x *xmlReader) close(tag []byte) (err error) {
	last := len(x.starts) - 1
	if last < 0 || !bytes.Equal(tag, x.innermost()) {
		return fmt.Errorf("bad XML: the end of %.60q closes no element that is open", tag)
	}
	if x.isWanted() {
		err = x.end()
	}
	x.tags, x.starts = x.tags[:x.starts[last]], x.starts[:last]
	return err
}
