# The PC's agent, and its crypto partition with that one's companions. xtask keeps its own cache,
# and returns at once when nothing has changed.
find_program(CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

set(agent "${CMAKE_CURRENT_BINARY_DIR}/aerorig-agent")
set(partition partition receiver sender supervisor)
list(TRANSFORM partition PREPEND "${CMAKE_CURRENT_BINARY_DIR}/aerorig-")
add_custom_target(agent ALL
    COMMAND "${CARGO}" xtask agent "${agent}"
    COMMAND "${CARGO}" xtask partition "${CMAKE_CURRENT_BINARY_DIR}"
    BYPRODUCTS "${agent}" ${partition}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
install(PROGRAMS "${agent}" ${partition} DESTINATION "${SKBUILD_SCRIPTS_DIR}")
