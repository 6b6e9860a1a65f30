package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/profiles"
)

// profileServer implements the flag --http. Without an address it does nothing.
type profileServer struct {
	address  string
	listener net.Listener
}

func (s *profileServer) addFlag(command *cobra.Command) {
	command.Flags().StringVar(&s.address, "http", "",
		"then serve the profiles in pprof's interface at this `address`; with no host, as in :8080, on loopback")
}

// listen opens the address. It is called before the work begins, so that a bad address is refused at once.
func (s *profileServer) listen() error {
	if s.address == "" {
		return nil
	}
	address := s.address
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		s.listener, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	}
	if err != nil {
		return fmt.Errorf("--http needs a free :PORT or HOST:PORT: %w", err)
	}
	return nil
}

// serve serves the run's profiles until the command is interrupted.
func (s *profileServer) serve(command *cobra.Command, store *results.Store) error {
	if s.listener == nil {
		return nil
	}
	handler, err := profiles.Handler(store)
	if err != nil {
		return err
	}
	if s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		handler = localOnly(handler)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(command.Context(), func() { _ = server.Close() })()
	fmt.Fprintf(command.ErrOrStderr(), "Serving the profiles at http://%v/ until interrupted\n", s.listener.Addr())
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// localOnly refuses a request unless its host is localhost or a loopback address. pprof shows source code, and a web
// page could otherwise read it by pointing its own domain name at loopback.
func localOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host := (&url.URL{Host: r.Host}).Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
			http.Error(w, "use localhost or a loopback address", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
