# tests/unit/LAYER/NAME_test.c is one program, linked with that layer and with the other C files of
# its folder.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(libssl REQUIRED IMPORTED_TARGET libssl) # For servers that speak TLS.

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(test ${tests})
    get_filename_component(layer ${test} DIRECTORY)
    get_filename_component(name ${test} NAME_WE)
    file(GLOB support CONFIGURE_DEPENDS ${layer}/*.c)
    list(FILTER support EXCLUDE REGEX "_test\\.c$")
    add_executable(${layer}_${name} ${test} ${support})
    target_include_directories(${layer}_${name} PRIVATE .)
    target_link_libraries(${layer}_${name} PRIVATE ${layer} report PkgConfig::cmocka PkgConfig::libssl)
    add_test(NAME ${layer}_${name} COMMAND ${layer}_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
