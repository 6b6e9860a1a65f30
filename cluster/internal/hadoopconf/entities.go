package hadoopconf

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
)

const maxEntities = 1000

var entityDeclaration = regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)'|(SYSTEM|PUBLIC))`)

// declareEntities teaches the decoder the entities of a DOCTYPE. What they add
// to the file's text counts towards the limit on its size.
func (f xmlFile) declareEntities(doctype xml.Directive, text []byte) error {
	if f.Entity == nil {
		f.Entity = map[string]string{}
	}
	for _, match := range entityDeclaration.FindAllStringSubmatch(string(doctype), maxEntities+1) {
		name, literal, external := match[1], match[2]+match[3], match[4] != ""
		uses := bytes.Count(text, []byte("&"+name+";"))
		if _, declared := f.Entity[name]; declared || uses == 0 {
			continue
		}
		switch {
		case len(f.Entity) == maxEntities:
			return fmt.Errorf("%s: more entities than the limit of %d", f.path, maxEntities)
		case external || strings.Contains(literal, "<"):
			return fmt.Errorf("%s: the entity %q holds XML or names a file, which is not read: use xi:include", f.path, name)
		}
		var value string
		decoder := xml.NewDecoder(strings.NewReader("<value>" + literal + "</value>"))
		decoder.Entity = f.Entity
		if err := decoder.Decode(&value); err != nil {
			return f.malformed(err)
		}
		f.Entity[name] = value
		f.size += uses * len(value)
		if f.size > MaxFileBytes {
			return fmt.Errorf("%s: with its entities the file is larger than the limit of %d MiB", f.path, MaxFileBytes>>20)
		}
	}
	return nil
}
