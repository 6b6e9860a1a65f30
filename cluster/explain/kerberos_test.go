//go:build hadoop

package explain

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

// One file serves the KDC, its clients and the JVM.
const realmSettings = `[libdefaults]
default_realm = EXAMPLE.TEST
dns_lookup_kdc = false
dns_lookup_realm = false
rdns = false
udp_preference_limit = 1
[kdcdefaults]
kdc_listen = ""
kdc_tcp_listen = %[2]s
[realms]
EXAMPLE.TEST = {
kdc = %[2]s
database_name = %[1]s/principals
key_stash_file = %[1]s/stash
}
[logging]
kdc = FILE:%[1]s/log
`

func kerberosTool(t *testing.T, command ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%q, of MIT Kerberos: %v\n%s", command, err, output)
	}
}

// startRealm runs MIT's KDC on loopback, and returns a keytab with the keys of ann and of the web server.
func startRealm(t *testing.T) (keytab string) {
	folder := t.TempDir()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	conf := filepath.Join(write(t, "krb5.conf", fmt.Sprintf(realmSettings, folder, free.Addr())), "krb5.conf")
	t.Setenv("KRB5_CONFIG", conf)
	t.Setenv("KRB5_KDC_PROFILE", conf)
	t.Setenv("KRB5CCNAME", "FILE:"+filepath.Join(folder, "tickets"))
	t.Setenv("JAVA_TOOL_OPTIONS", "-Djava.security.krb5.conf="+conf)
	keytab = filepath.Join(folder, "keytab")
	kerberosTool(t, "kdb5_util", "create", "-s", "-P", "of a test")
	for _, principal := range []string{"ann", "HTTP/localhost"} {
		kerberosTool(t, "kadmin.local", "addprinc", "-randkey", principal)
		kerberosTool(t, "kadmin.local", "ktadd", "-k", keytab, principal)
	}
	kdc := exec.CommandContext(t.Context(), "krb5kdc", "-n")
	if err := kdc.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = kdc.Wait() }) // The end of the test's context kills the KDC.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if connection, err := net.Dial("tcp", free.Addr().String()); err == nil {
			connection.Close()
			break
		}
	}
	return keytab
}

func TestAKerberosTicketOpensASecuredResourceManager(t *testing.T) {
	keytab := startRealm(t)
	h := startHadoop(t, newest)
	h.do(t, command{Action: "start", Settings: map[string]string{
		"hadoop.http.filter.initializers":               "org.apache.hadoop.security.AuthenticationFilterInitializer",
		"hadoop.http.authentication.type":               "kerberos",
		"hadoop.http.authentication.kerberos.principal": "HTTP/localhost@EXAMPLE.TEST",
		"hadoop.http.authentication.kerberos.keytab":    keytab,
		settings.Prefix + "root.queues":                 "a",
		settings.Prefix + "root.a.capacity":             "100",
	}})
	stuck := h.do(t, command{Action: "submit", User: "ann", Queue: "root.a"}.of(of(1, 1)))
	in := fetching(strings.Replace(h.url, "127.0.0.1", "localhost", 1))
	refused := func(advice string) {
		t.Helper()
		if err := new(dump.State).Fetch(t.Context(), in.Remote); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v, and want the advice %q", err, advice)
		}
	}
	refused("no ticket cache can be read: run kinit")

	kerberosTool(t, "kinit", "-k", "-t", keytab, "ann")
	if f := findingFor(t, in, stuck.Application, ""); f.Cause != diagnose.NoNodes {
		t.Errorf("got %+v", f)
	}
	day := t.TempDir()
	if err := dump.SaveDay(t.Context(), in.Remote, day, time.Now()); err != nil {
		t.Error(err)
	}

	kerberosTool(t, "kadmin.local", "modprinc", "-allow_svr", "HTTP/localhost")
	refused("no ticket for HTTP/localhost could be had")
	if err := os.Truncate(strings.TrimPrefix(os.Getenv("KRB5CCNAME"), "FILE:"), 0); err != nil {
		t.Fatal(err)
	}
	refused("no ticket cache can be read: run kinit")
}
