# The simulator has the real core and every one of the engine's transactions. In place of the ledger's
# library, they get the store of ledger.c.
file(GLOB models CONFIGURE_DEPENDS *.c)
add_executable(simulator ${models} ../unit/base/random.c)
add_dependencies(simulator transactions)
target_link_libraries(simulator PRIVATE -Wl,--whole-archive $<TARGET_FILE:transactions>
                      -Wl,--no-whole-archive article report -Wl,--wrap=ow_operation_free)
add_test(NAME simulation COMMAND simulator $<IF:$<CONFIG:Release>,20000,3000>)
