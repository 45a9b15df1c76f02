# The PC's agent. xtask keeps its own cache, and returns at once when nothing has changed.
find_program(CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

set(agent "${CMAKE_CURRENT_BINARY_DIR}/aerorig-agent")
add_custom_target(agent ALL
    COMMAND "${CARGO}" xtask agent "${agent}"
    BYPRODUCTS "${agent}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
install(PROGRAMS "${agent}" DESTINATION "${SKBUILD_SCRIPTS_DIR}")
