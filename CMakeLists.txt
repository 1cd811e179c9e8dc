cmake_minimum_required(VERSION 3.22)
project(onceward VERSION 0.2.0 LANGUAGES C CXX) # C++ only for toml++.

option(ONCEWARD_TESTS "Build the unit tests" OFF)
option(ONCEWARD_WERROR "Treat warnings as errors" OFF)
option(ONCEWARD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ONCEWARD_FUZZ "Link the targets of tests/fuzz with libFuzzer; needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -D_FORTIFY_SOURCE=2") # No NDEBUG: stopping beats sending twice.
set(CMAKE_CXX_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(src)
add_compile_definitions(_GNU_SOURCE ONCEWARD_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wvla
                    -fstack-protector-strong -fno-plt
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(ONCEWARD_WERROR)
    add_compile_options(-Werror)
endif()
if(ONCEWARD_SANITIZE)
    add_compile_definitions(OW_SANITIZED)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()
if(ONCEWARD_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(library jansson libcrypto libutf8proc libidn2 yaml-0.1 sqlite3 libpq libevent libcurl
                libmicrohttpd gumbo libcmark-gfm libxml-2.0 tomlplusplus zlib)
    pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

# The shared SQLite calls its own functions through a table, which costs a busy proxy 3 %.
find_library(sqlite NAMES libsqlite3.a sqlite3 HINTS ${sqlite3_LIBDIR} REQUIRED)
set_target_properties(PkgConfig::sqlite3 PROPERTIES INTERFACE_LINK_LIBRARIES "${sqlite};m")

include(cmake/layer.cmake)

# Each layer names the layers below it, so that the arrows point one way.
add_layer(base PkgConfig::jansson PkgConfig::libcrypto PkgConfig::libutf8proc PkgConfig::libidn2
    PkgConfig::libevent m)
add_layer(http base PkgConfig::libmicrohttpd PkgConfig::libcurl PkgConfig::libevent)
add_layer(core base)
add_layer(report core)
add_layer(config report PkgConfig::yaml-0.1 PkgConfig::libevent)
add_layer(ledger core PkgConfig::sqlite3 PkgConfig::libpq PkgConfig::libevent Threads::Threads)
add_layer(routes core http PkgConfig::libxml-2.0 Threads::Threads)
add_layer(article config http PkgConfig::gumbo PkgConfig::libcmark-gfm PkgConfig::libxml-2.0
          PkgConfig::tomlplusplus)
add_layer(engine/transactions ledger article)
add_layer(engine/views transactions)
add_layer(engine/loop views routes)
add_layer(drill loop)
add_layer(doors drill PkgConfig::zlib)

add_executable(onceward src/main.c)
target_link_libraries(onceward PRIVATE doors)
target_link_options(onceward PRIVATE LINKER:-z,relro,-z,now)

# Optional, and the sanitizers have an allocator of their own.
find_library(mimalloc mimalloc)
if(mimalloc AND NOT ONCEWARD_SANITIZE)
    target_sources(onceward PRIVATE src/allocator.c)
    target_link_libraries(onceward PRIVATE ${mimalloc})
endif()

add_subdirectory(packaging)

if(ONCEWARD_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
    add_subdirectory(tests/simulation)
    add_subdirectory(tests/crash)
    add_subdirectory(tests/fuzz)
endif()
