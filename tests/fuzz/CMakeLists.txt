# NAME_fuzz.c is one target, and corpus/NAME holds its seeds and findings. Without libFuzzer,
# replay.c is its main(), and the corpus is a test.
add_library(fuzz_support STATIC fuzz.c)
target_link_libraries(fuzz_support PUBLIC doors)

file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.c)
add_custom_target(fuzzers)
foreach(source ${targets})
    string(REPLACE "_fuzz.c" "" name ${source})
    add_executable(fuzz_${name} ${source})
    add_dependencies(fuzzers fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
    if(ONCEWARD_FUZZ)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz_${name} PRIVATE replay.c)
        add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
    endif()
endforeach()
