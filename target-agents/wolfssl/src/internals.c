// What wolfSSL's public interface lacks, or has only with sockets or its OpenSSL layer.
// Nothing else reaches into its structures, so look here when its version changes.

#include "agent.h"
// The settings come first.
#include <wolfssl/internal.h>

const char* accept_only_signatures(const aerorig_codes* schemes) {
    if (AllocateSuites(ssl) != 0 || 2 * schemes->count > WOLFSSL_MAX_SIGALGO) {
        return "wolfSSL has no room for the signature schemes";
    }
    for (size_t i = 0; i < schemes->count; i++) {
        ssl->suites->hashSigAlgo[2 * i] = (byte)(schemes->codes[i] >> 8);
        ssl->suites->hashSigAlgo[2 * i + 1] = (byte)schemes->codes[i];
    }
    if (schemes->count) {
        ssl->suites->hashSigAlgoSz = (word16)(2 * schemes->count);
    }
    return NULL;
}

#ifdef WOLFSSL_DTLS_CID
// As wolfSSL_dtls_set_pending_peer does. wolfSSL itself then takes the address for its peer's, if
// the next record decrypts and is the newest so far (RFC 9146, 6).
void follow_if_authentic(uint32_t* address) {
    wolfssl_local_SockAddrSet(&ssl->buffers.dtlsCtx.pendingPeer, address, sizeof *address, NULL);
    ssl->buffers.dtlsCtx.processingPendingRecord = 0;
}

// A server that has kept a first hello with an empty ID would refuse that ID in the second.
void forget_an_empty_id_at_a_retry(void) {
    CIDInfo* ids = ssl->dtlsCidInfo;
    if (ids && !ids->tx && ssl->options.serverState == SERVER_HELLO_RETRY_REQUEST_COMPLETE) {
        ids->negotiated = 0;
    }
}
#endif

// wolfSSL asks for the peer's update in each KeyUpdate but one that answers such a request.
const char* choose_next_key_update(bool ask_peer_too) {
    if (ssl->dtls13WaitKeyUpdateAck) {
        return "wolfSSL sends no KeyUpdate while its last is unacknowledged";
    }
    ssl->keys.updateResponseReq = 0;
    ssl->keys.keyUpdateRespond = !ask_peer_too;
    return NULL;
}

// wolfSSL's callback for the master secret is silent when a DTLS 1.2 session resumes.
const uint8_t* resumed_master_secret(void) {
    const Options* state = &ssl->options;
    bool is_agreed =
        state->side == WOLFSSL_SERVER_END || state->serverState >= SERVER_HELLO_COMPLETE;
    bool is_under_way = ssl->arrays && !IsAtLeastTLSv1_3(ssl->version);
    return is_under_way && state->resuming && is_agreed ? ssl->session->masterSecret : NULL;
}

// Each ACK or repeated message makes wolfSSL resend its DTLS 1.3 flight, unless it has done so in
// the last second: the length of its stock timer, which is fixed when it is built. On a slow link
// those resends draw more of both, without end. This moves its note of the last one.
void space_resends_by(uint32_t interval_ms, int64_t* noted_ms) {
    if (ssl->dtls13Rtx.lastRtx != *noted_ms) {
        ssl->dtls13Rtx.lastRtx += (int64_t)interval_ms - DTLS_TIMEOUT_INIT * 1000;
        *noted_ms = ssl->dtls13Rtx.lastRtx;
    }
}

// wolfSSL's short timer is meant for an ACK alone, but once that is sent it also resends its
// flight.
int time_out_without_resending(void) {
    sword64 last_ms = ssl->dtls13Rtx.lastRtx;
    ssl->dtls13Rtx.lastRtx = TimeNowInMilliseconds();
    int status = wolfSSL_dtls_got_timeout(ssl);
    ssl->dtls13Rtx.lastRtx = last_ms;
    return status;
}

bool owes_an_ack(void) { return ssl->dtls13Rtx.seenRecords != NULL; }

// Gives the code point of wolfSSL's pair of a signature and a hash, or 0 for none.
static uint16_t scheme(byte signature, byte hash) {
    switch (signature) {
        case rsa_sa_algo:
        case ecc_dsa_sa_algo:
            return (uint16_t)(hash << 8 | signature);
        case rsa_pss_sa_algo:
            return (uint16_t)(NEW_SA_MAJOR << 8 | hash);
        case ed25519_sa_algo:
            return ED25519_SA_MAJOR << 8 | ED25519_SA_MINOR;
        case ed448_sa_algo:
            return ED448_SA_MAJOR << 8 | ED448_SA_MINOR;
        case mldsa_44_sa_algo:
            return MLDSA_44_SA_MAJOR << 8 | MLDSA_44_SA_MINOR;
        case mldsa_65_sa_algo:
            return MLDSA_65_SA_MAJOR << 8 | MLDSA_65_SA_MINOR;
        case mldsa_87_sa_algo:
            return MLDSA_87_SA_MAJOR << 8 | MLDSA_87_SA_MINOR;
        default:
            return 0;
    }
}

// Gives 0 if there was no key exchange.
static uint16_t group(void) {
#ifndef LEAST_LEVEL
    if (IsAtLeastTLSv1_3(ssl->version) ? ssl->options.noPskDheKe : ssl->options.resuming) {
        return 0;
    }
    if (!IsAtLeastTLSv1_3(ssl->version)) {
        bool is_x25519 = ssl->ecdhCurveOID == ECC_X25519_OID;
        return is_x25519 ? WOLFSSL_ECC_X25519 : GetCurveByOID((int)ssl->ecdhCurveOID);
    }
#endif
    return ssl->namedGroup;
}

void report_keys(aerorig_report* report) {
    const Options* state = &ssl->options;
    bool is_server = state->side == WOLFSSL_SERVER_END;
    bool has_no_certificates =
        state->resuming || state->isPSK || !(is_server || state->havePeerCert);
    bool has_peers = !has_no_certificates && state->havePeerCert && !state->verifyNone;
    if (has_no_certificates) {
        report->agreed |= AERORIG_RESUMPTION;
    } else if (is_server || state->sendVerify == SEND_CERT) {
        report->signature = scheme(state->sigAlgo, state->hashAlgo);
    }
    if (has_peers) {
        report->peer_signature = scheme(state->peerSigAlgo, state->peerHashAlgo);
    }
    if (state->peerAuthGood && (has_peers || (has_no_certificates && uses(AERORIG_VERIFY_PEER)))) {
        report->agreed |= AERORIG_VERIFY_PEER;
    }
    report->group = group();
}
