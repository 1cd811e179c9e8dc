# What `make install` installs. scripts/make-deb and make-dist pack the same.
include(GNUInstallDirs)

# The date of the manual pages is that of the sources, so that two builds agree.
execute_process(COMMAND git log -1 --format=%cs WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE date OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT date)
    string(TIMESTAMP date %Y-%m-%d UTC)
endif()

file(GLOB sources CONFIGURE_DEPENDS describe/*.c)
add_executable(describe ${sources})
target_compile_definitions(describe PRIVATE RELEASE_DATE="${date}")
target_link_libraries(describe PRIVATE doors)

set(described ${CMAKE_CURRENT_BINARY_DIR}/share)
add_custom_command(
    OUTPUT ${described}/man/man1/onceward.1
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${described}
    COMMAND describe ${described}
    DEPENDS describe
    COMMENT "Writing the manual pages and completions"
    VERBATIM)
add_custom_target(descriptions ALL DEPENDS ${described}/man/man1/onceward.1)

add_executable(launcher EXCLUDE_FROM_ALL launcher.c)
target_link_options(launcher PRIVATE -static -s)

set(CMAKE_INSTALL_MESSAGE NEVER)
install(TARGETS onceward)
install(DIRECTORY ${described}/ TYPE DATA)
install(FILES onceward.schema.json systemd/onceward.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/onceward)
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES ../CHANGELOG.md ../LICENSE TYPE DOC)
install(FILES systemd/onceward.conf DESTINATION lib/sysusers.d)

# The unit names the program by its path, and the prefix is known only when installing.
install(CODE "
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE PREFIX)
    set(BINDIR \"${CMAKE_INSTALL_BINDIR}\")
    cmake_path(ABSOLUTE_PATH BINDIR BASE_DIRECTORY \"\${PREFIX}\")
    configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/systemd/onceward.service.in\"
                   \"${CMAKE_CURRENT_BINARY_DIR}/onceward.service\" @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/onceward.service DESTINATION lib/systemd/system)
