# The library that puts a user's program on the simulated clock. docs/design/clocks.md describes it.
add_library(aerorig_clock MODULE children.c locks.c objections.c readings.c waiting.c waits.c)
set_target_properties(aerorig_clock PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_definitions(aerorig_clock PRIVATE _GNU_SOURCE)
# It defines the functions that fortification would replace. -fexceptions lets a cancelled thread
# give up its place among the waiters.
target_compile_options(aerorig_clock PRIVATE
    -Wall -Wextra -U_FORTIFY_SOURCE -fexceptions -fno-delete-null-pointer-checks
    -Wno-nonnull-compare -ftls-model=initial-exec)
install(TARGETS aerorig_clock LIBRARY DESTINATION "${SKBUILD_DATA_DIR}/lib/aerorig")
