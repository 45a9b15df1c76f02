# wolfSSL is under the GPL, so it shares nothing with the Apache-licensed agent.
cmake_minimum_required(VERSION 3.25)
project(wolfssl-library LANGUAGES C)

set(BUILD_SHARED_LIBS OFF CACHE BOOL "")
foreach(option DTLS DTLS13 DTLS_CH_FRAG DTLS_CID DTLS_MTU HRR_COOKIE MLKEM MLDSA CURVE25519 CRL
               SINGLE_THREADED)
    set(WOLFSSL_${option} yes CACHE STRING "")
endforeach()
foreach(option EXAMPLES CRYPT_TESTS TLS_NO_MLKEM_STANDALONE SYS_CA_CERTS SHA)
    set(WOLFSSL_${option} no CACHE STRING "")
endforeach()
add_compile_definitions(HAVE_SECRET_CALLBACK HAVE_SERVER_RENEGOTIATION_INFO)
add_compile_options(-O1)
add_subdirectory("${WOLFSSL_SOURCE}" wolfssl)
