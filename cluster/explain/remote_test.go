package explain

import (
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
)

func fetching(addresses ...string) Inquiry { return Inquiry{Remote: dump.Remote{Addresses: addresses}} }

func serving(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("got a %s", r.Method)
		}
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

var route = regexp.MustCompile(`^((/gateway)?/ws|/gateway/default/resourcemanager)/v1/cluster/`)

// answer replies as an active ResourceManager does, whether it is asked directly or through a proxy or Knox.
func answer(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(w, r, path.Join(amLimit, route.ReplaceAllString(r.URL.Path, "")+".json"))
}

const causesInAMLimit = "3 queue-am-limit, 5 user-am-limit"

func TestFetching(t *testing.T) {
	serve := func(handle http.HandlerFunc) string { return serving(t, handle) }
	reply := func(status int, text string) string {
		return serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status); fmt.Fprint(w, text) })
	}
	active := serve(answer)
	standby := serve(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, active+r.URL.Path, http.StatusTemporaryRedirect)
	})
	oldStandby := serve(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Refresh", "3; url="+active+r.URL.Path)
		fmt.Fprint(w, "This is standby RM.")
	})
	for _, address := range []string{
		active, standby, oldStandby, active + "/", active + "/cluster/apps/RUNNING", active + "/ws/v1/cluster/scheduler",
		active + "/gateway/", active + "/gateway/default/resourcemanager", active + "/gateway/default/resourcemanager/v1/cluster/apps", strings.TrimPrefix(active, "http://"),
	} {
		if got := causesOf(diagnosed(t, fetching(address))); got != causesInAMLimit {
			t.Errorf("%s: got %s", address, got)
		}
	}

	locked := reply(http.StatusUnauthorized, "<html>")
	loop := serve(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path, http.StatusFound) })
	for address, want := range map[string][]string{
		strings.Replace(locked, "//", "//ann:secret@", 1): {
			"wants a login", "curl -fsSL --negotiate -u : -o state/apps.json " + locked + "/ws/v1/cluster/apps", "!secret",
		},
		reply(http.StatusOK, "<html>Sign in"):                 {"HTML page", "curl"},
		reply(http.StatusBadGateway, "<html>"):                {"HTTP 502, with an HTML page"},
		reply(http.StatusOK, `{"scheduler":{"schedulerInfo"`): {"cut short"},
		reply(http.StatusOK, "There is no active RM"):         {"knows of no active one"},
		reply(http.StatusOK, "hello"):                         {"not a ResourceManager's answer"},
		loop:                                                  {"redirects more than 5 times"},
		"file:///scheduler.json":                              {"--rm needs the address"},
	} {
		expectText(t, refusal(t, fetching(address)), want...)
	}
	silent := serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	expectText(t, refusal(t, Inquiry{Remote: dump.Remote{Addresses: []string{silent}, Timeout: 20 * time.Millisecond}}),
		"did not answer within 20ms")
}

func TestALoginGoesOnlyToTheResourceManagersThatWereNamed(t *testing.T) {
	var logins atomic.Int32
	active := serving(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if password == "" && !r.URL.Query().Has("delegation") {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		logins.Add(1)
		answer(w, r)
	})
	standby := serving(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, active+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	})
	gone := httptest.NewServer(nil)
	gone.Close()
	for _, withLogin := range []string{standby + "?delegation=s3cret", strings.Replace(standby, "//", "//ann:s3cret@", 1)} {
		logins.Store(0)
		expectText(t, refusal(t, fetching(withLogin)), "name it with a further --rm", "!s3cret")
		if logins.Load() > 0 {
			t.Errorf("%s: the login reached a server that was not named", withLogin)
		}
		report := diagnosed(t, fetching(gone.URL, withLogin, active))
		expectText(t, causesOf(report)+textOf(t, report), causesInAMLimit, "!s3cret")
	}
}

func TestNoTokenIsPrinted(t *testing.T) {
	echo := func(status int) string {
		return serving(t, func(w http.ResponseWriter, r *http.Request) {
			name, _, _ := r.BasicAuth()
			w.WriteHeader(status)
			fmt.Fprint(w, "no good: ", r.URL.RequestURI(), name)
		})
	}
	for _, server := range []string{echo(http.StatusOK), echo(http.StatusBadRequest), echo(http.StatusForbidden), serving(t, answer)} {
		for _, address := range []string{server + "/?delegation=s3c%2Bret", strings.Replace(server, "//", "//s3cret@", 1)} {
			report, err := Diagnose(t.Context(), new(capacity.Types), fetching(address))
			text := fmt.Sprint(err)
			if err == nil {
				text = textOf(t, report)
			}
			expectText(t, text, strings.TrimPrefix(server, "http://"), "!s3c")
		}
	}
}

func TestACertificateIsTrustedOnlyWithItsFile(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(answer))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	in := fetching(server.URL)
	expectText(t, refusal(t, in), "not trusted", "--ca-file")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	folder := write(t, "ca.pem", string(certificate), "ca.jks", "binary")
	in.Remote.CAFile = filepath.Join(folder, "ca.jks")
	expectText(t, refusal(t, in), "holds no certificate in PEM")
	in.Remote.CAFile = filepath.Join(folder, "ca.pem")
	expectText(t, causesOf(diagnosed(t, in)), causesInAMLimit)
}

// The whole reply arrives at once, so only the reader can notice that the time is up.
func TestTheTimeoutEndsACompressedReplyThatDoesNot(t *testing.T) {
	pack := func(text []byte) []byte {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(text)
		packer.Close()
		return packed.Bytes()
	}
	start, filling := pack([]byte(`{"scheduler":{"schedulerInfo":{`)), pack(bytes.Repeat([]byte(`"x":1,`), 1<<20))
	in := fetching(serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for _, err := w.Write(start); err == nil; {
			_, err = w.Write(filling)
		}
	}))
	in.Remote.Timeout = 100 * time.Millisecond
	expectText(t, refusal(t, in), "did not answer within 100ms")
}

func TestAFurtherPageThatHangsGetsAWarning(t *testing.T) {
	in := fetching(serving(t, func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "info":
			fmt.Fprint(w, `{"clusterInfo":{"id":1,"resourceManagerVersion":"3.3.6-amzn-3"}}`)
		case "scheduler-conf":
			<-r.Context().Done()
		default:
			answer(w, r)
		}
	}))
	in.Remote.Timeout = 2 * time.Second
	report := diagnosed(t, in)
	expectText(t, causesOf(report)+textOf(t, report), causesInAMLimit, "/scheduler-conf did not answer", "Hadoop: 3.3.6, as /info says.")
}
