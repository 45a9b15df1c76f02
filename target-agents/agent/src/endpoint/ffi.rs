//! The parts of OpenSSL's public headers that an endpoint needs and `openssl-sys` doesn't declare.

use std::ffi::{c_char, c_int, c_uint, c_void};

use openssl_sys::{
    EVP_PKEY, SSL, SSL_CTX, X509, X509_CRL, X509_STORE, X509_STORE_CTX, X509_VERIFY_PARAM,
};

pub const SSL_CTRL_SET_MAX_CERT_LIST: c_int = 51;
pub const SSL_CTRL_SET_MAX_SEND_FRAGMENT: c_int = 52;
pub const DTLS_CTRL_GET_TIMEOUT: c_int = 73;
pub const DTLS_CTRL_HANDLE_TIMEOUT: c_int = 74;
pub const SSL_CTRL_SET_CLIENT_SIGALGS_LIST: c_int = 102;
pub const BIO_CTRL_DGRAM_GET_MTU_OVERHEAD: c_int = 49;

pub const SSL_OP_NO_TX_CERTIFICATE_COMPRESSION: u64 = 1 << 32;
pub const SSL_OP_NO_RX_CERTIFICATE_COMPRESSION: u64 = 1 << 33;

pub const TLSEXT_NID_UNKNOWN: c_int = 0x100_0000;

pub const SSL_CB_READ: c_int = 0x04;
pub const SSL_CB_ALERT: c_int = 0x4000;

pub const SSL_SECOP_CIPHER_CHECK: c_int = 3 | 1 << 16;
pub const SSL_SECOP_CURVE_SHARED: c_int = 5 | 2 << 16;
pub const SSL_SECOP_TMP_DH: c_int = 7 | 4 << 16;

pub type InfoCallback = unsafe extern "C" fn(*const SSL, c_int, c_int);
pub type VerifyCallback = unsafe extern "C" fn(*mut X509_STORE_CTX, *mut c_void) -> c_int;
pub type TimerCallback = unsafe extern "C" fn(*mut SSL, c_uint) -> c_uint;
pub type SecurityCallback = unsafe extern "C" fn(
    ssl: *const SSL,
    context: *const SSL_CTX,
    operation: c_int,
    bits: c_int,
    nid: c_int,
    subject: *mut c_void,
    data: *mut c_void,
) -> c_int;

unsafe extern "C" {
    pub fn DTLS_get_data_mtu(ssl: *const SSL) -> usize;
    pub fn SSL_key_update(ssl: *mut SSL, request_peers: c_int) -> c_int;
    pub fn SSL_get_signature_type_nid(ssl: *const SSL, nid: *mut c_int) -> c_int;
    pub fn SSL_get0_peer_rpk(ssl: *const SSL) -> *mut EVP_PKEY;
    pub fn SSL_get0_group_name(ssl: *mut SSL) -> *const c_char;
    pub fn SSL_group_to_name(ssl: *mut SSL, id: c_int) -> *const c_char;
    pub fn DTLS_set_timer_cb(ssl: *mut SSL, callback: TimerCallback);
    pub fn SSL_set_info_callback(ssl: *mut SSL, callback: InfoCallback);
    pub fn SSL_set_security_callback(ssl: *mut SSL, callback: SecurityCallback);
    pub fn SSL_CTX_get_security_callback(context: *const SSL_CTX) -> SecurityCallback;
    pub fn SSL_CTX_set_cert_verify_callback(
        context: *mut SSL_CTX,
        callback: VerifyCallback,
        data: *mut c_void,
    );
    pub fn X509_STORE_add_crl(store: *mut X509_STORE, list: *mut X509_CRL) -> c_int;
    pub fn X509_STORE_CTX_get0_cert(store: *const X509_STORE_CTX) -> *mut X509;
    pub fn X509_STORE_CTX_get0_param(store: *const X509_STORE_CTX) -> *mut X509_VERIFY_PARAM;
}
