package e2e_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// ownAddress is where containers find this machine.
var ownAddress = os.Getenv("GFXMATRIX_TEST_ADDRESS")

// serve starts a server at ownAddress, for containers, or at localhost, for the engine. It returns
// the host and the port.
func serve(t *testing.T, host string, handler http.Handler, config *tls.Config) string {
	t.Helper()
	if host == "" {
		t.Skip("needs GFXMATRIX_TEST_ADDRESS")
	}
	listener, err := net.Listen("tcp", host+":0")
	must(t, err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}}
	server.Start()
	t.Cleanup(server.Close)
	return host + ":" + port
}

// aptMirror passes requests on to the stand-in for AMD's apt repository, whose certificate is its own.
func aptMirror() http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: "localhost"})
	proxy.Transport = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	return proxy
}

// outage drops the connections of requests while it lasts.
type outage struct {
	over atomic.Bool
	next http.Handler
}

func (o *outage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !o.over.Load() {
		panic(http.ErrAbortHandler)
	}
	o.next.ServeHTTP(w, r)
}

// moodyServer shows a certificate that nobody trusts for a number of handshakes, and then a good one.
type moodyServer struct {
	url, goodPEM string
	badLeft      atomic.Int64
}

func newMoodyServer(t *testing.T, bad int64) *moodyServer {
	t.Helper()
	good, untrusted := newCertificate(t), newCertificate(t)
	s := &moodyServer{goodPEM: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: good.Certificate[0]}))}
	s.badLeft.Store(bad)
	choose := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		if s.badLeft.Add(-1) >= 0 {
			return untrusted, nil
		}
		return good, nil
	}
	hello := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello\n") })
	s.url = "https://" + serve(t, ownAddress, hello, &tls.Config{GetCertificate: choose})
	return s
}

func newCertificate(t *testing.T) *tls.Certificate {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IPAddresses: []net.IP{net.ParseIP(ownAddress)}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
}

// relay passes connections from a listener on to a Unix socket, until it is cut.
func relay(t *testing.T, listener net.Listener, socket string) (cut func()) {
	t.Helper()
	var open sync.Map
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("unix", socket)
			if err != nil {
				return
			}
			open.Store(client, server)
			for _, ends := range [][2]net.Conn{{client, server}, {server, client}} {
				go func() {
					_, _ = io.Copy(ends[0], ends[1])
					ends[0].Close()
				}()
			}
		}
	}()
	cut = func() {
		listener.Close()
		for client := range open.Range {
			client.(net.Conn).Close()
		}
	}
	t.Cleanup(cut)
	return cut
}
