# add_layer(PATH DEPENDENCY...) makes a library of everything under src/PATH, named after its last part.
#
# Files in src/NAME/assets are built in, as `ow_NAME_assets` (see base/asset.h). The assets of the
# config layer are the recipes.
function(add_layer path)
    get_filename_component(name ${path} NAME)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${path}/*.c src/${path}/*.cpp)
    set(folder ${PROJECT_SOURCE_DIR}/src/${name}/assets)
    if(name STREQUAL "config")
        set(folder ${PROJECT_SOURCE_DIR}/recipes)
    endif()
    file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${folder}/*)
    set(table ${PROJECT_BINARY_DIR}/${name}_assets.c)
    add_custom_command(
        OUTPUT ${table}
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DFOLDER=${folder} "-DFILES=${assets}"
                -DOUTPUT=${table} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
        DEPENDS ${assets} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
        VERBATIM)
    add_library(${name} STATIC ${sources} ${table})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()
