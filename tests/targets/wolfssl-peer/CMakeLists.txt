# wolfSSL is under the GPL, so this test program shares nothing with the Apache-licensed agent.
cmake_minimum_required(VERSION 3.25)
project(wolfssl-peer LANGUAGES C)

set(BUILD_SHARED_LIBS OFF CACHE BOOL "")
foreach(option DTLS DTLS13 DTLS_CH_FRAG DTLS_MTU HRR_COOKIE MLKEM MLDSA CURVE25519)
    set(WOLFSSL_${option} yes CACHE STRING "")
endforeach()
foreach(option EXAMPLES CRYPT_TESTS TLS_NO_MLKEM_STANDALONE)
    set(WOLFSSL_${option} no CACHE STRING "")
endforeach()
add_compile_definitions(HAVE_SECRET_CALLBACK)
add_compile_options(-O0) # Nothing times this program, and it builds sooner.
add_subdirectory("${WOLFSSL_SOURCE}" wolfssl EXCLUDE_FROM_ALL)

add_executable(wolfssl-peer peer.c)
target_compile_options(wolfssl-peer PRIVATE -Wall -Wextra -Werror)
target_link_libraries(wolfssl-peer PRIVATE wolfssl)
