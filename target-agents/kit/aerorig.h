// SPDX-License-Identifier: Apache-2.0
//
// The Aerorig kit makes a DTLS stack a target of the rig, over one serial line. It is C99, and
// needs no operating system or allocator. Fill in an `aerorig_port`, and call `aerorig_serve`.
// docs/reference/kit.md is the reference, and docs/tasks/porting.md a worked example.

#ifndef AERORIG_H
#define AERORIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// What a port can be asked to do (`aerorig_port.can`), and what a session is to use
// (`aerorig_settings.use`). The rig asks for nothing that the port has not declared.
#define AERORIG_CLIENT (1ul << 0)
#define AERORIG_SERVER (1ul << 1)
#define AERORIG_DTLS_1_2 (1ul << 2)
#define AERORIG_DTLS_1_3 (1ul << 3)
// A server demands a cookie if the settings say so, and otherwise doesn't.
#define AERORIG_COOKIE (1ul << 4)
// It checks the peer's chain against each AERORIG_REVOCATION_LIST.
#define AERORIG_CRL (1ul << 5)
// A server sends one session ticket, and a client asks for one.
#define AERORIG_TICKETS (1ul << 6)
// It has `save`, and resumes from AERORIG_SAVED_SESSION.
#define AERORIG_RESUMPTION (1ul << 7)
// A server keeps the session itself, and gives the client only a name for it.
#define AERORIG_STORED_SESSIONS (1ul << 8)
// DTLS 1.3: AERORIG_PSK_IDENTITY and AERORIG_PSK_KEY take the place of certificates.
#define AERORIG_PSK (1ul << 9)
// DTLS 1.3: no key exchange where there is a pre-shared key or a session to resume.
#define AERORIG_SKIP_KEX (1ul << 10)
// It sends its leaf's key alone, and accepts only the keys of the trusted certificates.
#define AERORIG_RAW_KEYS (1ul << 11)
// DTLS 1.3: it sends and accepts certificates compressed with zlib.
#define AERORIG_COMPRESSION (1ul << 12)
// It negotiates connection IDs, and asks for one of `connection_id_bytes`.
#define AERORIG_CONNECTION_ID (1ul << 13)
// DTLS 1.3: a client's `send` may come before its `start`, and a server accepts such data.
#define AERORIG_EARLY_DATA (1ul << 14)
// DTLS 1.3: it has `update_keys`.
#define AERORIG_KEY_UPDATE (1ul << 15)
// It passes each secret to `aerorig_log_secret`.
#define AERORIG_KEY_LOG (1ul << 16)
// It draws all its randomness from `aerorig_random`, so a seed fixes its bytes.
#define AERORIG_SEEDED (1ul << 17)
// It wants its whole chain as one AERORIG_OWN_CERTIFICATE, with one DER after the other.
#define AERORIG_JOINED_CHAIN (1ul << 18)
// Only in settings: check the peer's chain, dates, purpose and name. A server then requires one.
#define AERORIG_VERIFY_PEER (1ul << 19)

#define AERORIG_MOST_CODES 16
#define AERORIG_NO_TIMER UINT64_MAX

// Algorithms are their code points on the wire, as IANA lists them for TLS.
typedef struct {
    uint16_t codes[AERORIG_MOST_CODES];  // In order of preference.
    size_t count;
} aerorig_codes;

// The kit keeps these until the next `configure`, and brings `timer_ms` up to date.
typedef struct {
    uint32_t use;               // One role, one version, and any other flags above.
    aerorig_codes groups;       // The key exchanges. A 1.3 client sends a share for the first.
    aerorig_codes curves;       // DTLS 1.2: other groups that only ECDSA certificates may use.
    aerorig_codes signatures;   // The signature schemes to accept from the peer.
    uint16_t cipher_suite;      // The only one to offer or accept.
    uint16_t mtu;               // The largest datagram to send.
    uint32_t timer_ms;          // The first retransmission timeout, which doubles at each expiry...
    uint32_t longest_timer_ms;  // ...up to this.
    uint8_t connection_id_bytes;
    char peer_name[256];  // The name that the peer's certificate must have, or "" for any.
    char options[64];     // The bench file's `options`, which mean what the port likes.
} aerorig_settings;

// What `load` is given, in this order. Certificates, lists and keys are DER.
typedef enum {
    AERORIG_TRUSTED_CERTIFICATE = 1,  // One call for each.
    AERORIG_REVOCATION_LIST = 2,      // One call for each.
    AERORIG_OWN_CERTIFICATE = 3,      // One call for each, leaf first. Send exactly these.
    AERORIG_OWN_KEY = 4,              // PKCS #8.
    AERORIG_PSK_IDENTITY = 5,
    AERORIG_PSK_KEY = 6,
    AERORIG_SAVED_SESSION = 7  // What `save` gave, perhaps before a reset.
} aerorig_item;

typedef enum {
    AERORIG_HANDSHAKING = 0,
    // A DTLS 1.3 client is established only once the server has acknowledged its Finished.
    AERORIG_ESTABLISHED = 1,
    AERORIG_FAILED = 2,
    AERORIG_CLOSED = 3  // By the peer's close_notify.
} aerorig_state;

// `report` gets this zeroed, with no timer. Leave at 0 what the stack can't tell.
typedef struct {
    aerorig_state state;
    const char* error;     // Why it failed. It must outlive the call.
    uint64_t deadline_us;  // When `run_timer` is due, on the clock of `aerorig_now_us`.
    uint32_t peak_heap_bytes, peak_stack_bytes;  // Since `configure`.

    // Once established: ask the stack for these, and never copy them from the settings.
    // One version, and those that hold of AERORIG_VERIFY_PEER (the peer proved who it is),
    // AERORIG_RESUMPTION (also with a pre-shared key), AERORIG_CONNECTION_ID, AERORIG_EARLY_DATA.
    uint32_t agreed;
    uint16_t cipher_suite, group, signature, peer_signature;
    uint32_t peer_address;  // Where it now sends: the `from` of some datagram.
} aerorig_report;

// A callback that returns text gives NULL for success, or else the reason. The bytes that a
// callback is given last until it returns.
typedef struct {
    const char* stack;      // Its name and version, such as "Mbed TLS 2.28.3".
    const char* processor;  // Such as "Cortex-M4".
    uint32_t can;           // The flags above.
    // Key exchanges and certificate algorithms as `aerorig algorithms` names them, and cipher
    // suites by their IANA names, with spaces between.
    const char* algorithms;
    uint16_t least_mtu, most_mtu;  // The range of `mtu` that it can keep to, or 0 for any.

    // The kit's only large buffer. It needs 16 bytes more than the largest item or datagram.
    uint8_t* buffer;
    size_t buffer_bytes;

    // The serial line. `read` gives the count of bytes, 0 if none has come yet, or -1 if the line
    // has closed for good. It may block. `write` returns once it has taken every byte.
    int (*read)(uint8_t* bytes, size_t room);
    void (*write)(const uint8_t* bytes, size_t size);

    // A session is set up by `configure`, any number of `load`s, and `open`. None of them sends,
    // and their time is not counted. `close` follows every `configure`, even one that failed: it
    // frees the session, and sends nothing.
    const char* (*configure)(const aerorig_settings* settings);
    const char* (*load)(aerorig_item item, const uint8_t* bytes, size_t size);
    const char* (*open)(void);
    void (*close)(void);

    // Each of these does all the work that it can, and returns. `report` follows each. None is
    // called once it has reported AERORIG_FAILED or AERORIG_CLOSED.
    void (*start)(void);  // A client sends its hello.
    // `from` stands for the peer's address and port. It is 0 until they change.
    void (*take_datagram)(const uint8_t* datagram, size_t size, uint32_t from);
    void (*run_timer)(void);
    const char* (*send)(const uint8_t* message, size_t size);
    void (*report)(aerorig_report* report);

    // The rest may be NULL or 0.
    const char* (*update_keys)(bool ask_peer_too);
    const char* (*save)(void);  // Passes what it needs to resume to `aerorig_keep`, once.
    void (*shut_down)(void);    // Sends close_notify.
    uint64_t (*cycles)(void);   // A count that never wraps. The kit leaves out its own work.
    uint32_t cycles_per_s;
    const uint8_t* image;  // The firmware in memory, whose SHA-256 goes into the evidence.
    size_t image_bytes;
} aerorig_port;

// Obeys the rig, and returns only if `read` gives -1. The port must outlive the call.
void aerorig_serve(const aerorig_port* port);

// For the callbacks from `start` to `shut_down`, and ignored elsewhere. Each returns once the rig
// has the bytes.
void aerorig_transmit(const uint8_t* datagram, size_t size);
void aerorig_deliver(const uint8_t* message, size_t size);  // Application data from the peer.
void aerorig_keep(const uint8_t* session, size_t size);
// `label` is that of the NSS key log format, such as "CLIENT_RANDOM".
void aerorig_log_secret(const char* label, const uint8_t client_random[32], const uint8_t* secret,
                        size_t size);

// For any callback. The stack must take its time and its date from here, and not from the board.
uint64_t aerorig_now_us(void);
int64_t aerorig_unix_time(void);
// A ChaCha20 stream whose key the rig sends in the clear. It is for tests only.
void aerorig_random(uint8_t* bytes, size_t size);

// For a fault handler or a failed assertion: tells the rig why the firmware is about to stop.
void aerorig_panic(const char* why);

#ifdef __cplusplus
}
#endif

#endif
