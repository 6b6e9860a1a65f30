package dump

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/textfile"
)

// page is one answer to ask for, with its query.
type page struct {
	name  string
	query url.Values
}

var statePages = []page{{name: "scheduler"}, {name: "nodes"}, {name: "apps"}}

// Fetch adds the answers of a ResourceManager. It only sends GET.
func (s *State) Fetch(ctx context.Context, remote Remote) error {
	c, cancel, err := remote.connect(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	for _, p := range statePages {
		if err := c.getAnswer(p, s.Add); err != nil {
			return err
		}
	}
	// These pages are optional. Not every ResourceManager serves them, and some serve them only to certain users.
	for _, name := range []string{"info", "get-node-labels", "scheduler-conf"} {
		err := c.get(page{name: name}, func(source string, text *bufio.Reader) error {
			return s.addFurther(name, source, text)
		})
		if errors.Is(err, context.DeadlineExceeded) {
			s.warn("/%s did not answer within what was left of --timeout, so it is left out with any page after it", name)
			break
		}
	}
	return nil
}

func (s *State) addFurther(name, source string, text *bufio.Reader) error {
	if name != "scheduler-conf" {
		if kind := KindOf(textfile.Head(text)); kind != InfoAnswer && kind != LabelsAnswer {
			return errNoAnswer
		}
		return s.Add(source, text)
	}
	config, err := readConfig(text)
	if err == nil {
		s.ServesConfig, err = s.addIfConfig(source, config)
	}
	return err
}

// SaveDay writes into a folder the queues, the nodes, and the applications that ran in the 24 hours before now.
func SaveDay(ctx context.Context, remote Remote, folder string, now time.Time) error {
	c, cancel, err := remote.connect(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	// The filter by time drops the applications that have not ended, so those are fetched separately. They are fetched
	// first, so that one which ends between the two requests is in both files, and not in neither.
	dayAgo := strconv.FormatInt(now.Add(-24*time.Hour).UnixMilli(), 10)
	files := []struct {
		name string
		page page
	}{
		{"scheduler.json", page{name: "scheduler"}},
		{"nodes.json", page{name: "nodes"}},
		{"apps-1-running.json", page{"apps", url.Values{"states": {"RUNNING"}}}},
		{"apps-2-ended.json", page{"apps", url.Values{"finishedTimeBegin": {dayAgo}}}},
	}
	for _, file := range files {
		err := c.getAnswer(file.page, func(_ string, text *bufio.Reader) error {
			return save(filepath.Join(folder, file.name), text)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func save(path string, text io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(text, maxBytes+1))
	if written > maxBytes {
		err = errTooLarge
	}
	return cmp.Or(err, file.Close())
}

// getAnswer gives read a page only if it is the answer that was asked for, and says what to do about any failure.
func (c *client) getAnswer(p page, read bodyReader) error {
	err := c.get(p, func(source string, text *bufio.Reader) error {
		head := textfile.Head(text)
		switch kind := KindOf(head); {
		case kind == answerKinds[p.name] || kind == Exception:
			return textfile.In(source, read(source, text))
		case htmlPage.Match(head):
			return fmt.Errorf("%w. It may be that it %w", Mishap(source, head), errLogin)
		}
		return cmp.Or(Mishap(source, head),
			fmt.Errorf("%s is not a ResourceManager's answer: it starts with %.60q", source, c.masked(string(head))))
	})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errLogin):
		err = fmt.Errorf("%w. %s", err, howToSave(c.managers[0]))
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("%s did not answer within %v: raise --timeout", shown(c.managers[0].address(p)), c.timeout)
	}
	return errors.New(c.masked(err.Error()))
}
