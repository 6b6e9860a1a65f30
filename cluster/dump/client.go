package dump

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/textfile"
)

const maxRedirects = 5

var (
	errLogin       = errors.New("wants a login")
	errUnreachable = errors.New("cannot be reached")
	refresh        = regexp.MustCompile(`(?i)^\s*\d+\s*;\s*url=(\S+)`)
)

// client gets pages from the ResourceManagers that the user named, until its context ends.
type client struct {
	ctx      context.Context
	timeout  time.Duration
	managers []manager
	http     http.Client
	tickets  tickets
}

type bodyReader func(source string, text *bufio.Reader) error

func (r Remote) connect(ctx context.Context) (*client, context.CancelFunc, error) {
	c := &client{timeout: cmp.Or(r.Timeout, time.Minute)}
	for _, address := range r.Addresses {
		m, err := managerAt(address)
		if err != nil {
			return nil, nil, err
		}
		c.managers = append(c.managers, m)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if r.CAFile != "" {
		trusted, err := trustedWith(r.CAFile)
		if err != nil {
			return nil, nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: trusted}
	}
	c.http = http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	var cancel context.CancelFunc
	c.ctx, cancel = context.WithTimeout(ctx, c.timeout)
	return c, cancel, nil
}

func trustedWith(path string) (*x509.CertPool, error) {
	certificates, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--ca-file: %w", err)
	}
	trusted, err := x509.SystemCertPool()
	if err != nil {
		trusted = x509.NewCertPool()
	}
	if !trusted.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("--ca-file %s holds no certificate in PEM: "+
			"export one from a JKS with keytool -exportcert -rfc", path)
	}
	return trusted, nil
}

func (c *client) masked(text string) string {
	for _, m := range c.managers {
		for _, secret := range m.secrets() {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return text
}

// get asks the first ResourceManager that can be reached.
func (c *client) get(p page, read bodyReader) (err error) {
	for _, m := range c.managers {
		if err = c.follow(m, m.address(p), read); !errors.Is(err, errUnreachable) {
			break
		}
	}
	if err != nil && c.ctx.Err() != nil {
		return c.ctx.Err() // This replaces whatever error a parser has made of the text's sudden end.
	}
	return err
}

// follow gets a page, following both kinds of redirect that a standby sends. Hadoop 2.8 and later send the status 307,
// and earlier releases send the header Refresh.
func (c *client) follow(first manager, address *url.URL, read bodyReader) error {
	source := shown(address)
	for range maxRedirects + 1 {
		next, err := c.getOnce(address, read)
		if err != nil || next == "" {
			return err
		}
		if address, err = address.Parse(next); err != nil {
			return fmt.Errorf("%s redirects to something that is no address", source)
		}
		address = c.withLoginIfNamed(address, first)
	}
	return fmt.Errorf("%s redirects more than %d times: is any ResourceManager active?", source, maxRedirects)
}

// withLoginIfNamed returns the address to which a redirect leads, with the right login. An address that the user did
// not name gets no login. One that the user named gets its own, or else that of the ResourceManager which was asked
// first.
func (c *client) withLoginIfNamed(address *url.URL, first manager) *url.URL {
	for _, m := range c.managers {
		address = m.withoutLogin(address)
	}
	switch i := slices.IndexFunc(c.managers, func(m manager) bool { return m.isAt(address) }); {
	case i < 0:
		return address
	case c.managers[i].hasLogin():
		return c.managers[i].withLogin(address)
	}
	return first.withLogin(address)
}

func (c *client) isNamed(address *url.URL) bool {
	return slices.ContainsFunc(c.managers, func(m manager) bool { return m.isAt(address) })
}

func (c *client) getOnce(address *url.URL, read bodyReader) (redirect string, err error) {
	response, err := c.send(address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	source, text := shown(address), textfile.Stream(untilDone{c.ctx, response.Body})
	switch head, err := text.Peek(text.Size()); {
	case response.StatusCode == http.StatusUnauthorized && !c.isNamed(address):
		return "", fmt.Errorf("%s, to which the request was redirected, wants a login: name it with a further --rm, "+
			"if it is to have yours", source)
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		return "", fmt.Errorf("%s %w (HTTP %d)", source, errLogin, response.StatusCode)
	case noActive.Match(head):
		return "", Mishap(source, head)
	case redirection(response) != "":
		return redirection(response), nil
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("%s answers HTTP %d, with %s", source, response.StatusCode, c.excerpt(head))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "", textfile.In(source, errCutShort)
	case err != nil && !errors.Is(err, io.EOF):
		return "", fmt.Errorf("%s cannot be read: %w", source, err)
	default:
		return "", read(source, text)
	}
}

// send sends a GET. It repeats the request with a Kerberos ticket if a ResourceManager that the user named asks for
// one.
func (c *client) send(address *url.URL) (*http.Response, error) {
	request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := c.do(request)
	if err != nil || !wantsKerberos(response) || !c.isNamed(address) {
		return response, err
	}
	response.Body.Close()
	if err := c.tickets.sign(request); err != nil {
		return nil, fmt.Errorf("%s %w by Kerberos, and %w", shown(address), errLogin, err)
	}
	return c.do(request)
}

func (c *client) do(request *http.Request) (*http.Response, error) {
	response, err := c.http.Do(request)
	if _, isUntrusted := errors.AsType[x509.UnknownAuthorityError](err); isUntrusted {
		return nil, fmt.Errorf("%s has a certificate that is not trusted: give its authority's with --ca-file",
			shown(request.URL))
	} else if err != nil {
		return nil, fmt.Errorf("%s %w: %w", shown(request.URL), errUnreachable, cmp.Or(errors.Unwrap(err), err))
	}
	return response, nil
}

// untilDone is a reader that fails once its context has ended. Cancelling the request is not enough, since a
// compressed reply can yield gigabytes from what has already been received.
type untilDone struct {
	ctx  context.Context
	body io.Reader
}

func (u untilDone) Read(buffer []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.body.Read(buffer)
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

// excerpt returns the start of a reply, for an error message. It masks the secrets before it cuts the text, since
// otherwise the start of a secret could be left.
func (c *client) excerpt(text []byte) string {
	if htmlPage.Match(text) {
		return "an HTML page"
	}
	return fmt.Sprintf("%.200q", c.masked(string(text)))
}
