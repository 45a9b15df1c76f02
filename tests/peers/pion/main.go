// A DTLS client or server on pion, with the options of the peers in C. It sends what it reads on
// standard input, and prints what it receives.
package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pion/dtls/v4"
	"github.com/pion/dtls/v4/pkg/crypto/ciphersuite"
	"github.com/pion/dtls/v4/pkg/crypto/elliptic"
	"github.com/pion/dtls/v4/pkg/protocol"
)

const timersInAHandshake = 150

var (
	ca      = flag.String("ca", "", "the authorities that the peer's chain must lead to")
	crl     = flag.String("crl", "", "their revocation lists")
	name    = flag.String("name", "", "the peer's name")
	cert    = flag.String("cert", "", "this side's chain")
	key     = flag.String("key", "", "this side's key")
	keylog  = flag.String("keylog", "", "where to log the session's keys")
	timerS  = flag.Int("timer", 4, "seconds before the first resend")
	version = flag.String("dtls", "1.2", "1.2 or 1.3")
	groups  = flag.String("groups", "P-384,P-256", "key exchanges")
	cid     = flag.String("cid", "", "this side's connection ID")
	bug     = flag.String("bug", "", "a bug to seed")
)

var curves = map[string]elliptic.Curve{
	"P-256": elliptic.P256, "P-384": elliptic.P384,
	"X25519": elliptic.X25519, "X25519MLKEM768": elliptic.X25519MLKEM768,
}

func must[T any](value T, err error) T {
	if err != nil {
		fmt.Fprintln(os.Stderr, "peer:", err)
		os.Exit(2)
	}
	return value
}

func sharedOptions() []dtls.Option {
	only := protocol.Version1_2
	suites := []ciphersuite.ID{
		ciphersuite.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
		ciphersuite.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
	}
	if *version == "1.3" {
		only = protocol.Version1_3
		suites = []ciphersuite.ID{ciphersuite.TLS_AES_256_GCM_SHA384, ciphersuite.TLS_AES_128_GCM_SHA256}
	}
	var chosen []elliptic.Curve
	for _, group := range strings.Split(*groups, ",") {
		chosen = append(chosen, curves[group])
	}
	options := []dtls.Option{
		dtls.WithMinVersion(only), dtls.WithMaxVersion(only),
		dtls.WithCipherSuites(suites...), dtls.WithEllipticCurves(chosen...),
		dtls.WithFlightInterval(time.Duration(*timerS) * time.Second),
		dtls.WithVerifyPeerCertificate(checkTheRest),
	}
	if *cert != "" {
		own := must(tls.LoadX509KeyPair(*cert, *key))
		// In DTLS 1.2 pion's server signs with the first of these, whatever the client offers.
		schemes := []tls.SignatureScheme{tls.ECDSAWithP384AndSHA384, tls.ECDSAWithP256AndSHA256}
		if key, ok := own.PrivateKey.(*ecdsa.PrivateKey); ok && key.Params().BitSize == 256 {
			slices.Reverse(schemes)
		}
		options = append(options, dtls.WithCertificates(own), dtls.WithSignatureSchemes(schemes...))
	}
	if *keylog != "" {
		file := must(os.OpenFile(*keylog, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		options = append(options, dtls.WithKeyLogWriter(file))
	}
	if *cid != "" {
		own := func() []byte { return []byte(*cid) }
		options = append(options, dtls.WithConnectionID(own, dtls.CIDPathMigrationReject))
	}
	return options
}

// Runs one session to its end, and sends what comes from `input` once it is up.
func relay(session *dtls.Conn, input <-chan []byte) error {
	defer session.Close()
	limit := time.Duration(*timerS*timersInAHandshake) * time.Second
	limited, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	if err := session.HandshakeContext(limited); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		data := make([]byte, 1<<14)
		for {
			size, err := session.Read(data)
			os.Stdout.Write(data[:size])
			if errors.Is(err, io.EOF) || errors.Is(err, dtls.ErrConnClosed) {
				ended <- nil
				return
			} else if err != nil {
				fmt.Fprintln(os.Stderr, "peer:", err)
			}
		}
	}()
	for {
		select {
		case data := <-input:
			session.Write(data)
		case err := <-ended:
			return err
		}
	}
}

func readInput(input chan<- []byte) {
	for {
		data := make([]byte, 1024)
		size, err := os.Stdin.Read(data)
		if err != nil {
			os.Exit(0)
		}
		input <- data[:size]
	}
}

func connect(server *net.UDPAddr, input <-chan []byte) error {
	options := []dtls.ClientOption{
		dtls.WithRootCAs(authorities()), dtls.WithServerName(*name),
		dtls.WithInsecureSkipVerify(*bug == "no-verification"),
	}
	for _, option := range sharedOptions() {
		options = append(options, option)
	}
	socket := must(net.ListenUDP("udp4", &net.UDPAddr{IP: server.IP}))
	return relay(must(dtls.Client(socket, server, options...)), input)
}

func serve(address *net.UDPAddr, input <-chan []byte) {
	options := []dtls.ServerOption{dtls.WithInsecureSkipVerifyHello(*bug == "no-cookie")}
	if *ca != "" {
		options = append(options, dtls.WithClientCAs(authorities()),
			dtls.WithClientAuth(dtls.RequireAndVerifyClientCert))
	}
	for _, option := range sharedOptions() {
		options = append(options, option)
	}
	listener := must(dtls.ListenAddr("udp4", address, options...))
	for {
		session := must(listener.Accept()).(*dtls.Conn)
		go func() {
			if err := relay(session, input); err != nil {
				fmt.Fprintln(os.Stderr, "peer:", err)
			}
		}()
	}
}

func main() {
	if len(os.Args) < 4 {
		must(0, errors.New("usage: client|server HOST PORT [OPTIONS]"))
	}
	flag.CommandLine.Parse(os.Args[4:])
	address := must(net.ResolveUDPAddr("udp4", net.JoinHostPort(os.Args[2], os.Args[3])))
	input := make(chan []byte)
	go readInput(input)
	if os.Args[1] == "server" {
		serve(address, input)
	} else if err := connect(address, input); err != nil {
		fmt.Fprintln(os.Stderr, "peer:", err)
		os.Exit(1)
	}
}
