# The PC's agent, and its crypto partition with that one's companions. xtask keeps its own cache,
# and returns at once when nothing has changed.
find_program(CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

option(WITH_PARTITION "Build the crypto partition, which the regression suite doesn't need" ON)

set(programs "${CMAKE_CURRENT_BINARY_DIR}/aerorig-agent")
set(commands COMMAND "${CARGO}" xtask agent "${programs}")
if(WITH_PARTITION)
    set(partition partition receiver sender supervisor)
    list(TRANSFORM partition PREPEND "${CMAKE_CURRENT_BINARY_DIR}/aerorig-")
    list(APPEND programs ${partition})
    list(APPEND commands COMMAND "${CARGO}" xtask partition "${CMAKE_CURRENT_BINARY_DIR}")
endif()
add_custom_target(agent ALL ${commands}
    BYPRODUCTS ${programs}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
install(PROGRAMS ${programs} DESTINATION "${SKBUILD_SCRIPTS_DIR}")
