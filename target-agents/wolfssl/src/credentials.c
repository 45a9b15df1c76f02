// Loads certificates, keys and revocation lists.

#include <string.h>

#include "agent.h"

#ifndef LEAST_LEVEL
#include <wolfssl/wolfcrypt/asn_public.h>

// wolfSSL takes a revocation list only once it knows the issuer, which the peer may yet send.
typedef struct waiting_list {
    struct waiting_list* next;
    long size;
    uint8_t der[];
} waiting_list;

static waiting_list* waiting_lists;
static char psk_identity[64];
static uint8_t psk[64];
static size_t psk_bytes;

static void retry_lists(unsigned char*, int, int) {
    for (waiting_list* list = waiting_lists; list; list = list->next) {
        wolfSSL_CTX_LoadCRLBuffer(context, list->der, list->size, WOLFSSL_FILETYPE_ASN1);
    }
}

static const char* load_list(const uint8_t* der, size_t size) {
    TRY(wolfSSL_CTX_EnableCRL(context, WOLFSSL_CRL_CHECKALL), "to check revocation");
    int status = wolfSSL_CTX_LoadCRLBuffer(context, der, (long)size, WOLFSSL_FILETYPE_ASN1);
    if (status != ASN_CRL_NO_SIGNER_E) {
        TRY(status, "a revocation list");
        return NULL;
    }
    waiting_list* list = XMALLOC(sizeof *list + size, NULL, DYNAMIC_TYPE_CRL);
    *list = (waiting_list){waiting_lists, (long)size};
    memcpy(list->der, der, size);
    waiting_lists = list;
    wolfSSL_CTX_SetCACb(context, retry_lists);
    return NULL;
}

static const char* load_raw_key(aerorig_item item, const uint8_t* certificate, size_t size) {
    word32 key_bytes = (word32)size;
    uint8_t* key = XMALLOC(size, NULL, DYNAMIC_TYPE_DER);
    int status = wc_GetSubjectPubKeyInfoDerFromCert(certificate, (word32)size, key, &key_bytes);
    if (status == 0) {
        status = item == AERORIG_TRUSTED_CERTIFICATE
                     ? wolfSSL_CTX_set_expected_rpk(context, key, key_bytes)
                     : wolfSSL_CTX_use_certificate_buffer(context, key, key_bytes,
                                                          WOLFSSL_FILETYPE_ASN1);
    }
    XFREE(key, NULL, DYNAMIC_TYPE_DER);
    TRY(status, "a raw key");
    return NULL;
}

static unsigned give_psk(uint8_t* key, unsigned room, const char** suite) {
    if (psk_bytes > room) {
        return 0;
    }
    *suite = wolfSSL_get_cipher_name_from_suite((byte)(settings->cipher_suite >> 8),
                                                (byte)settings->cipher_suite);
    memcpy(key, psk, psk_bytes);
    return (unsigned)psk_bytes;
}

static unsigned offer_psk(WOLFSSL*, const char*, char* identity, unsigned identity_room,
                          uint8_t* key, unsigned room, const char** suite) {
    strncpy(identity, psk_identity, identity_room);
    return give_psk(key, room, suite);
}

static unsigned find_psk(WOLFSSL*, const char* identity, uint8_t* key, unsigned room,
                         const char** suite) {
    return strcmp(identity, psk_identity) == 0 ? give_psk(key, room, suite) : 0;
}

static const char* load_psk(aerorig_item item, const uint8_t* bytes, size_t size) {
    if (item == AERORIG_PSK_IDENTITY && size < sizeof psk_identity) {
        memcpy(psk_identity, bytes, size);
        psk_identity[size] = '\0';
    } else if (item == AERORIG_PSK_KEY && size <= sizeof psk) {
        memcpy(psk, bytes, psk_bytes = size);
        wolfSSL_CTX_set_psk_client_tls13_callback(context, offer_psk);
        wolfSSL_CTX_set_psk_server_tls13_callback(context, find_psk);
    } else {
        return "the pre-shared key or its identity is too long";
    }
    return NULL;
}

void forget_credentials(void) {
    while (waiting_lists) {
        waiting_list* first = waiting_lists;
        waiting_lists = first->next;
        XFREE(first, NULL, DYNAMIC_TYPE_CRL);
    }
    psk_bytes = 0;
}
#endif

const char* load_item(aerorig_item item, const uint8_t* bytes, size_t size) {
    const int der = WOLFSSL_FILETYPE_ASN1;
#ifndef LEAST_LEVEL
    bool is_certificate = item == AERORIG_TRUSTED_CERTIFICATE || item == AERORIG_OWN_CERTIFICATE;
    if (is_certificate && uses(AERORIG_RAW_KEYS)) {
        return load_raw_key(item, bytes, size);
    }
#endif
    switch (item) {
        case AERORIG_TRUSTED_CERTIFICATE:
            TRY(wolfSSL_CTX_load_verify_buffer(context, bytes, (long)size, der),
                "a trusted certificate");
            return NULL;
        case AERORIG_OWN_CERTIFICATE:
            TRY(wolfSSL_CTX_use_certificate_chain_buffer_format(context, bytes, (long)size, der),
                "its own certificates");
            return NULL;
        case AERORIG_OWN_KEY:
            TRY(wolfSSL_CTX_use_PrivateKey_buffer(context, bytes, (long)size, der), "its own key");
            return NULL;
#ifndef LEAST_LEVEL
        case AERORIG_REVOCATION_LIST:
            return load_list(bytes, size);
        case AERORIG_PSK_IDENTITY:
        case AERORIG_PSK_KEY:
            return load_psk(item, bytes, size);
        case AERORIG_SAVED_SESSION:
            return restore_session(bytes, size);
#endif
        default:
            return "this build takes no such item";
    }
}
