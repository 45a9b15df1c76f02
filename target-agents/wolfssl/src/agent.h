// What the parts of the wolfSSL agent share. It has one session at a time.

#ifndef AGENT_H
#define AGENT_H

#include <wolfssl/wolfcrypt/settings.h>
// The settings come first.
#include <wolfssl/error-ssl.h>
#include <wolfssl/ssl.h>

#include "aerorig.h"

// In a callback that returns text: gives the reason unless wolfSSL's call succeeds.
#define TRY(call, what)                                       \
    do {                                                      \
        int status_ = (call);                                 \
        if (status_ != WOLFSSL_SUCCESS) {                     \
            return explain("wolfSSL refuses " what, status_); \
        }                                                     \
    } while (0)

// The bench file's only `options`. wolfSSL may then resend a DTLS 1.3 flight every second.
#define STOCK_RESENDS "stock-resends"

enum { LARGEST_MTU = 1 << 14 };

extern const aerorig_settings* settings;
extern WOLFSSL_CTX* context;
extern WOLFSSL* ssl;

static inline bool uses(uint32_t flag) { return (settings->use & flag) != 0; }

// setup.c
const char* configure_session(const aerorig_settings* given);
const char* open_session(void);
void close_session(void);
// Joins `what` and wolfSSL's words for `error`. The text lasts until the next call.
const char* explain(const char* what, int error);

// credentials.c
const char* load_item(aerorig_item item, const uint8_t* bytes, size_t size);
void forget_credentials(void);

// key_log.c
void begin_key_log(void);
void log_a_resumed_secret(void);

// resumption.c
const char* save_session(void);
const char* restore_session(const uint8_t* saved, size_t size);
const char* offer_saved_session(void);
void forget_sessions(void);

// connection.c
void begin_connection(void);
void advance(void);
void take_datagram(const uint8_t* datagram, size_t size, uint32_t from);
void run_timer(void);
const char* send_message(const uint8_t* message, size_t size);
const char* update_keys(bool ask_peer_too);
void shut_down(void);
void report_state(aerorig_report* report);

// internals.c
const char* accept_only_signatures(const aerorig_codes* schemes);
void follow_if_authentic(uint32_t* address);
void forget_an_empty_id_at_a_retry(void);
const char* choose_next_key_update(bool ask_peer_too);
const uint8_t* resumed_master_secret(void);
void space_resends_by(uint32_t interval_ms, int64_t* noted_ms);
int time_out_without_resending(void);
bool owes_an_ack(void);
void report_keys(aerorig_report* report);

#endif
