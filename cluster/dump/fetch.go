package dump

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/headroom/headroom/internal/textfile"
)

const (
	restPath     = "/ws/v1/cluster"
	maxRedirects = 5
)

var (
	pages    = []string{"scheduler", "nodes", "apps"}
	errLogin = errors.New("wants a login")

	// An operator may paste the address of any page of the ResourceManager.
	pagePath = regexp.MustCompile(`/(ws/v1(/.*)?|ui2(/.*)?|cluster(/(apps?|nodes|scheduler|cluster)(/.*)?)?/?)?$`)
	refresh  = regexp.MustCompile(`(?i)^\s*\d+\s*;\s*url=(\S+)`)
)

// Fetch adds the answers of the ResourceManager at address. It only sends GET, and gives up after timeout.
func (s *State) Fetch(ctx context.Context, address string, timeout time.Duration) error {
	base, err := baseOf(address)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, page := range pages {
		source := base.JoinPath(restPath, page)
		err := get(ctx, source, func(address string, text *bufio.Reader) error {
			head := textfile.Head(text)
			switch kind := KindOf(head); {
			case kind == answerKinds[page] || kind == Exception:
				return textfile.In(address, s.Add(address, text))
			case htmlPage.Match(head):
				return fmt.Errorf("%w. It may be that it %w", Mishap(address, head), errLogin)
			}
			return cmp.Or(Mishap(address, head),
				fmt.Errorf("%s is not a ResourceManager's answer: it starts with %.60q", address, head))
		})
		switch {
		case errors.Is(err, errLogin):
			return fmt.Errorf("%w. %s", err, howToSave(base))
		case errors.Is(err, context.DeadlineExceeded):
			return fmt.Errorf("%s did not answer within %v: raise --timeout", source.Redacted(), timeout)
		case err != nil:
			return err
		}
	}
	// Only a ResourceManager whose queues can be changed over REST serves this, and only to its admins.
	_ = get(ctx, base.JoinPath(restPath, "scheduler-conf"), func(address string, text *bufio.Reader) error {
		config, err := readConfig(text)
		if err == nil {
			_, err = s.addIfConfig(address, config)
		}
		return err
	})
	return nil
}

func baseOf(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("--rm needs the address of the ResourceManager's web page, as in " +
			"http://rm.example.com:8088")
	}
	base.Path, base.RawPath, base.Fragment = pagePath.ReplaceAllString(base.Path, ""), "", ""
	return base, nil
}

type bodyReader func(address string, text *bufio.Reader) error

// get follows both of a standby's redirects: the status 307 of Hadoop 2.8 and later, and the header Refresh before.
func get(ctx context.Context, address *url.URL, read bodyReader) error {
	source := address.Redacted()
	for range maxRedirects + 1 {
		next, err := getOnce(ctx, address, read)
		if err != nil || next == "" {
			return err
		}
		if address, err = address.Parse(next); err != nil {
			return fmt.Errorf("%s redirects to %.200q, which is no address", source, next)
		}
	}
	return fmt.Errorf("%s redirects more than %d times: is any ResourceManager active?", source, maxRedirects)
}

func getOnce(ctx context.Context, address *url.URL, read bodyReader) (redirect string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Accept", "application/json")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return "", fmt.Errorf("%s cannot be reached: %w", address.Redacted(), cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	source, text := address.Redacted(), textfile.Stream(response.Body)
	switch head, err := text.Peek(text.Size()); {
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		return "", fmt.Errorf("%s %w (HTTP %d)", source, errLogin, response.StatusCode)
	case noActive.Match(head):
		return "", Mishap(source, head)
	case redirection(response) != "":
		return redirection(response), nil
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("%s answers HTTP %d, with %s", source, response.StatusCode, excerpt(head))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "", textfile.In(source, errCutShort)
	case err != nil && !errors.Is(err, io.EOF):
		return "", fmt.Errorf("%s cannot be read: %w", source, err)
	default:
		return "", read(source, text)
	}
}

func redirection(response *http.Response) string {
	if match := refresh.FindStringSubmatch(response.Header.Get("Refresh")); match != nil {
		return match[1]
	}
	if response.StatusCode/100 == 3 {
		return response.Header.Get("Location")
	}
	return ""
}

func excerpt(text []byte) string {
	if htmlPage.Match(text) {
		return "an HTML page"
	}
	return fmt.Sprintf("%.200q", text)
}

func howToSave(base *url.URL) string {
	anonymous := *base
	anonymous.User = nil
	lines := []string{
		"Log in with kinit, or put your own options in place of --negotiate, and save the answers:",
		"mkdir -p state",
	}
	for _, page := range pages {
		address := shellquote.Join(anonymous.JoinPath(restPath, page).String())
		lines = append(lines, fmt.Sprintf("curl -fsSL --negotiate -u : -o state/%s.json %s", page, address))
	}
	return strings.Join(append(lines, "headroom explain --state state"), "\n  ")
}
