package dump

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

// Remote says how to reach a ResourceManager.
type Remote struct {
	// Addresses are the addresses of its web page and of those of its standbys. A login is sent to these and to no
	// other.
	Addresses []string
	CAFile    string        // If it is not empty, it names a file of certificates to trust beside the system's.
	Timeout   time.Duration // It covers all the answers together. Zero means a minute.
}

const (
	ownRoute  = "/ws/v1/cluster"
	knoxRoute = "/v1/cluster"
)

// An operator may paste the address of any page of the ResourceManager.
var pagePath = regexp.MustCompile(`/((ws/)?v1(/.*)?|ui2(/.*)?|cluster(/(apps?|nodes|scheduler|cluster)(/.*)?)?/?)?$`)

// manager is one address that the user named. Its user, password and query are its login.
type manager struct {
	base  *url.URL
	route string
}

func managerAt(address string) (manager, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return manager{}, errors.New("--rm needs the address of the ResourceManager's web page, as in " +
			"http://rm.example.com:8088")
	}
	m := manager{base: base, route: ownRoute}
	pasted := pagePath.FindString(base.Path)
	base.Path, base.RawPath, base.Fragment = strings.TrimSuffix(base.Path, pasted), "", ""
	isKnoxService := strings.HasSuffix(base.Path, "/resourcemanager")
	if strings.HasPrefix(pasted, "/v1") || isKnoxService && !strings.HasPrefix(pasted, "/ws") {
		m.route = knoxRoute
	}
	return m, nil
}

func (m manager) address(p page) *url.URL {
	address := m.base.JoinPath(m.route, p.name)
	address.RawQuery = p.query.Encode()
	return m.withLogin(address)
}

func (m manager) hasLogin() bool { return m.base.User != nil || m.base.RawQuery != "" }

func (m manager) withLogin(address *url.URL) *url.URL {
	query := address.Query()
	maps.Copy(query, m.base.Query())
	address.User, address.RawQuery = m.base.User, query.Encode()
	return address
}

// withoutLogin undoes withLogin, since a standby repeats the query in its redirect.
func (m manager) withoutLogin(address *url.URL) *url.URL {
	query := address.Query()
	for name := range m.base.Query() {
		query.Del(name)
	}
	address.User, address.RawQuery = nil, query.Encode()
	return address
}

// isAt reports whether an address is this manager's. It compares the scheme too, so that a login which was meant for
// HTTPS is never sent in the clear.
func (m manager) isAt(address *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return m.base.Scheme == address.Scheme && strings.EqualFold(m.base.Hostname(), address.Hostname()) &&
		port(m.base) == port(address)
}

// secrets returns the parts of the login that a server might repeat in an error, in each of their spellings.
func (m manager) secrets() (secrets []string) {
	secret, hasPassword := m.base.User.Password()
	if !hasPassword {
		secret = m.base.User.Username() // A token may stand in place of the name.
	}
	values := []string{secret}
	for name, given := range m.base.Query() {
		if name != "user.name" {
			values = append(values, given...)
		}
	}
	for _, value := range values {
		if value != "" {
			secrets = append(secrets, value, url.QueryEscape(value))
		}
	}
	return secrets
}

// WithoutLogin returns an address as it may be printed or stored.
func WithoutLogin(address string) string {
	m, err := managerAt(address)
	if err != nil {
		return ""
	}
	return shown(m.base)
}

// shown returns an address without the parts that may hold a login.
func shown(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func howToSave(m manager) string {
	lines := []string{
		"If it takes another kind of login, put your own options in place of --negotiate, and save the answers:",
		"mkdir -p state",
	}
	for _, p := range append(statePages, page{name: "info"}) {
		lines = append(lines, fmt.Sprintf("curl -fsSL --negotiate -u : -o state/%s.json %s",
			p.name, shellquote.Join(shown(m.address(p)))))
	}
	return strings.Join(append(lines, "headroom explain --state state"), "\n  ")
}
