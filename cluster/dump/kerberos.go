package dump

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	kerberos "github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/spnego"
)

// tickets are the Kerberos tickets that kinit has left in the user's cache. They are read when a server first asks for
// one.
type tickets struct{ holder *kerberos.Client }

func wantsKerberos(response *http.Response) bool {
	isNegotiate := func(challenge string) bool { return strings.HasPrefix(strings.ToLower(challenge), "negotiate") }
	return response.StatusCode == http.StatusUnauthorized &&
		slices.ContainsFunc(response.Header.Values("WWW-Authenticate"), isNegotiate)
}

// sign gives a request its SPNEGO header. The library takes no context, so sign stops waiting for it when the
// request's context ends.
func (t *tickets) sign(request *http.Request) (err error) {
	if t.holder == nil {
		if t.holder, err = loadTickets(); err != nil {
			return err
		}
	}
	signed, done := request.Clone(request.Context()), make(chan error, 1)
	go func() { done <- spnego.SetSPNEGOHeader(t.holder, signed, "") }()
	select {
	case <-request.Context().Done():
		return request.Context().Err()
	case err = <-done:
	}
	if err != nil {
		return fmt.Errorf("no ticket for HTTP/%s could be had, so run kinit again if yours has expired: %w",
			request.URL.Hostname(), err)
	}
	request.Header, request.URL.User = signed.Header, nil
	return nil
}

// loadTickets reads the ticket cache and krb5.conf. Its errors name neither file, since their paths may come from the
// environment.
func loadTickets() (*kerberos.Client, error) {
	name := cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid()))
	if kind, _, hasKind := strings.Cut(name, ":"); hasKind && kind != "FILE" {
		return nil, errors.New("the ticket cache is no file: set KRB5CCNAME to the path of one, and run kinit")
	}
	cache, err := readCache(strings.TrimPrefix(name, "FILE:"))
	if err != nil {
		return nil, errors.New("no ticket cache can be read: run kinit, with KRB5CCNAME set to the path of a file " +
			"if your system keeps tickets elsewhere")
	}
	configPath, _, _ := strings.Cut(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"), ":")
	realms, err := config.Load(configPath)
	if _, isMinor := errors.AsType[config.UnsupportedDirective](err); err != nil && !isMinor {
		return nil, errors.New("krb5.conf cannot be read: set KRB5_CONFIG to a file that names your realm's KDC")
	}
	holder, err := kerberos.NewFromCCache(cache, realms, kerberos.DisablePAFXFAST(true))
	if err != nil {
		return nil, errors.New("the ticket cache has no ticket-granting ticket: run kinit")
	}
	return holder, nil
}

// readCache turns the library's panic on a file that is empty or cut short into an error.
func readCache(path string) (cache *credentials.CCache, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is damaged")
		}
	}()
	return credentials.LoadCCache(path)
}
