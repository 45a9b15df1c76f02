// How wolfSSL is built. The build script defines FOR_PC or FOR_STM32, and for the smallest firmware
// also LEAST_LEVEL, the NIST level of its only algorithms: 1, 3 or 5.

#ifndef AERORIG_USER_SETTINGS_H
#define AERORIG_USER_SETTINGS_H

// The agent supplies memory, datagrams, the time and the generator's seed.
#define SINGLE_THREADED
#define NO_FILESYSTEM
#define NO_WRITEV
#define NO_WOLFSSL_DIR
#define WOLFSSL_NO_SOCK
#define WOLFSSL_USER_IO
#define WOLFSSL_NO_GETPID
#define XMALLOC_USER
#define USER_TICKS
#define XTIME agent_unix_time
#define CUSTOM_RAND_GENERATE_SEED agent_entropy
#ifndef __ASSEMBLER__
#include <time.h>
time_t agent_unix_time(time_t* result);
int agent_entropy(unsigned char* bytes, unsigned int size);
#endif

#define WOLFSSL_DTLS
#define WOLFSSL_DTLS13
#define WOLFSSL_DTLS_MTU
#define WOLFSSL_DTLS_CH_FRAG
#define WOLFSSL_TLS13
#define NO_OLD_TLS
#define HAVE_TLS_EXTENSIONS
#define HAVE_SUPPORTED_CURVES
#define HAVE_SECRET_CALLBACK
#define WOLFSSL_EXTRA_ALERTS
#define WOLFSSL_ASN_TEMPLATE
#define WOLFSSL_NO_PEM
#define NO_CLIENT_CACHE
#define NO_SESSION_CACHE_REF

#define HAVE_HKDF
#define HAVE_AESGCM
#define WOLFSSL_AES_DIRECT
#define WOLFSSL_SHA384
#define WOLFSSL_SHA512
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#define WOLFSSL_HAVE_MLKEM
#define WOLFSSL_HAVE_MLDSA
#define TFM_TIMING_RESISTANT
#define ECC_TIMING_RESISTANT
#define WC_RSA_BLINDING
#define NO_DES3
#define NO_DH
#define NO_DSA
#define NO_MD4
#define NO_MD5
#define NO_PWDBASED
#define NO_RC4
#define NO_SHA
#define NO_AES_CBC

#ifndef LEAST_LEVEL
#define WOLFSSL_DTLS_CID
#define WOLFSSL_SEND_HRR_COOKIE
#define WOLFSSL_EARLY_DATA
#define HAVE_EXTENDED_MASTER
#define HAVE_SERVER_RENEGOTIATION_INFO
#define HAVE_SESSION_TICKET
// Sessions last two hours, as OpenSSL's do.
#define WOLFSSL_SESSION_TIMEOUT 7200
#define SESSION_TICKET_HINT_DEFAULT WOLFSSL_SESSION_TIMEOUT
#define WOLFSSL_TICKET_KEY_LIFETIME (3 * WOLFSSL_SESSION_TIMEOUT)
// A ticket's age, as the two sides see it, differs by a round trip. With the usual limit of 10 s,
// no DTLS 1.3 session resumes on HF.
#define MAX_TICKET_AGE_DIFF 600
#define HAVE_EXT_CACHE
#define MICRO_SESSION_CACHE
#define PERSIST_SESSION_CACHE
#define HAVE_CRL
#define HAVE_RPK
#define WOLFSSL_IP_ALT_NAME
#define HAVE_AESCCM
#define HAVE_CHACHA
#define HAVE_POLY1305
#define HAVE_ONE_TIME_AUTH
#define HAVE_CURVE25519
#define HAVE_ECC
#define ECC_USER_CURVES
#define HAVE_ECC384
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_384
#define WOLFSSL_PQC_HYBRIDS
#define WOLFSSL_EXPERIMENTAL_SETTINGS
#define WOLFSSL_EXTRA_PQC_HYBRIDS
#endif

#ifdef FOR_PC
#define HAVE_ECC521
#define WOLFSSL_SP_521
#define HAVE_ED25519
#define HAVE_ED448
#define WC_RSA_PSS
#define WOLFSSL_HAVE_SP_RSA
#define WOLFSSL_SP_4096
#define WOLFSSL_SP_MATH_ALL
#define SP_INT_BITS 4096
#define GCM_TABLE_4BIT
#define HAVE___UINT128_T
#ifdef __x86_64__  // Assembly, as OpenSSL has. It asks the CPU what it can do.
#define WOLFSSL_X86_64_BUILD
#define WOLFSSL_AESNI
#define USE_INTEL_SPEEDUP
#define WOLFSSL_SP_X86_64
#define WOLFSSL_SP_ASM
#define WOLFSSL_SP_X86_64_ASM
#endif
#endif

#ifdef FOR_STM32
#define NO_RSA
#define HAVE_GMTIME_R
#define WOLFSSL_SMALL_STACK
#define WOLFSSL_SMALL_CERT_VERIFY
#define WOLFSSL_GENERAL_ALIGNMENT 4
#define GCM_SMALL
#define WOLFSSL_AES_SMALL_TABLES
#define WOLFSSL_MLKEM_DYNAMIC_KEYS
#define WOLFSSL_MLKEM_MAKEKEY_SMALL_MEM
#define WOLFSSL_MLKEM_ENCAPSULATE_SMALL_MEM
#define WOLFSSL_MLDSA_DYNAMIC_KEYS
#define WOLFSSL_MLDSA_MAKE_KEY_SMALL_MEM
#define WOLFSSL_MLDSA_SIGN_SMALL_MEM
#define WOLFSSL_MLDSA_VERIFY_SMALL_MEM
#ifndef LEAST_LEVEL
#define WOLFSSL_SP_MATH
#define WOLFSSL_SP_SMALL
#endif
#endif

// A DTLS 1.3 client with one key exchange and one signature, and wolfSSL's smallest code for each.
#ifdef LEAST_LEVEL
#define WOLFSSL_NO_TLS12
#define NO_WOLFSSL_SERVER
#define NO_SESSION_CACHE
#define NO_PSK
#define NO_ERROR_STRINGS
#define NO_AES_192
#define USE_SLOW_SHA256
#define USE_SLOW_SHA512
#define WOLFSSL_SHA3_SMALL
#define WOLFSSL_MLKEM_SMALL
#define WOLFSSL_MLKEM_NO_LARGE_CODE
#define WOLFSSL_MLDSA_SMALL
#define WOLFSSL_MLDSA_NO_LARGE_CODE
#if LEAST_LEVEL != 1
#define WOLFSSL_NO_ML_KEM_512
#define WOLFSSL_NO_ML_DSA_44
#endif
#if LEAST_LEVEL != 3
#define WOLFSSL_NO_ML_KEM_768
#define WOLFSSL_NO_ML_DSA_65
#endif
#if LEAST_LEVEL != 5
#define WOLFSSL_NO_ML_KEM_1024
#define WOLFSSL_NO_ML_DSA_87
#endif
#endif

#endif
