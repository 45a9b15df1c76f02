package main

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
)

func authorities() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(must(os.ReadFile(*ca)))
	return pool
}

// pion has verified the chains. It leaves key usage, a client's name and revocation to its user.
func checkTheRest(_ [][]byte, chains [][]*x509.Certificate) error {
	for _, chain := range chains {
		if usage := chain[0].KeyUsage; usage != 0 && usage&x509.KeyUsageDigitalSignature == 0 {
			return errors.New("the certificate's key may not sign")
		}
		if *name != "" {
			if err := chain[0].VerifyHostname(*name); err != nil {
				return err
			}
		}
		for i := 1; i < len(chain) && *crl != ""; i++ {
			if isRevoked(chain[i-1], chain[i]) {
				return errors.New("the certificate is revoked")
			}
		}
	}
	return nil
}

func isRevoked(subject, issuer *x509.Certificate) bool {
	block, rest := pem.Decode(must(os.ReadFile(*crl)))
	for ; block != nil; block, rest = pem.Decode(rest) {
		list := must(x509.ParseRevocationList(block.Bytes))
		if !bytes.Equal(list.RawIssuer, issuer.RawSubject) || list.CheckSignatureFrom(issuer) != nil {
			continue
		}
		for _, entry := range list.RevokedCertificateEntries {
			if entry.SerialNumber.Cmp(subject.SerialNumber) == 0 {
				return true
			}
		}
	}
	return false
}
