package dump

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
)

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(buffer []byte) (int, error) {
	n := copy(buffer, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestAnAnswerThatNeverEndsIsRefused(t *testing.T) {
	const queues = `{"scheduler":{"schedulerInfo":{"type":"capacityScheduler","queueName":"root","queues":{"queue":[`
	for _, c := range []struct{ start, repeated, want string }{
		{queues, `{"queueName":"a","capacity":1},`, "more queues than the limit"},
		{"<apps><app><id>a</id>", "<user>" + strings.Repeat("x", 5<<20) + "</user>", "a value longer than the limit"},
		{"<apps>", "<" + strings.Repeat("x", 1<<20) + ">", "a value longer than the limit"},
	} {
		text := io.MultiReader(strings.NewReader(c.start), &endless{text: c.repeated})
		if err := New(new(capacity.Types)).Add("it", bufio.NewReaderSize(text, 1<<16)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: got %v", c.repeated, err)
		}
	}
}
