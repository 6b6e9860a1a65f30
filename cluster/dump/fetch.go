package dump

import (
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
)

const (
	restPath     = "/ws/v1/cluster"
	maxRedirects = 5
)

var (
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
	for _, page := range []struct {
		name string
		kind kind
	}{{"scheduler", schedulerAnswer}, {"nodes", nodesAnswer}, {"apps", appsAnswer}} {
		source := base.JoinPath(restPath, page.name)
		err := get(ctx, source, func(a answer) error {
			switch kind := a.kind(); {
			case kind == page.kind || kind == exception:
				return s.add(a)
			case htmlPage.Match(a.head):
				return fmt.Errorf("%w. It may be that it %w", a.mishap(), errLogin)
			}
			return cmp.Or(a.mishap(), fmt.Errorf("%s is not a ResourceManager's answer: it starts with %.60q", a.source,
				a.head))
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
	_ = get(ctx, base.JoinPath(restPath, "scheduler-conf"), func(a answer) error {
		_, err := s.addAsConfig(a)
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

// get follows both of a standby's redirects: the status 307 of Hadoop 2.8 and later, and the header Refresh before.
func get(ctx context.Context, address *url.URL, read func(answer) error) error {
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

func getOnce(ctx context.Context, address *url.URL, read func(answer) error) (redirect string, err error) {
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
	switch a, err := newAnswer(address.Redacted(), response.Body); {
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		return "", fmt.Errorf("%s %w (HTTP %d)", a.source, errLogin, response.StatusCode)
	case noActive.Match(a.head):
		return "", a.mishap()
	case redirection(response) != "":
		return redirection(response), nil
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("%s answers HTTP %d, with %s", a.source, response.StatusCode, excerpt(a.head))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "", fmt.Errorf("%s %w", a.source, errCutShort)
	case err != nil:
		return "", fmt.Errorf("%s cannot be read: %w", a.source, err)
	default:
		return "", read(a)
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
	for _, page := range []string{"scheduler", "nodes", "apps"} {
		address := shellquote.Join(anonymous.JoinPath(restPath, page).String())
		lines = append(lines, fmt.Sprintf("curl -fsSL --negotiate -u : -o state/%s.json %s", page, address))
	}
	return strings.Join(append(lines, "headroom explain --state state"), "\n  ")
}
