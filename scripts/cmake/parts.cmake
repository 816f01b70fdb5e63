# How the folders become targets.

# Each target sees the headers of its own folder and of the targets that it uses, and no others: its
# include path is a tree that holds only a link to that folder. So an #include against the layout
# does not compile.
function(lwstune_expose target folder)
  set(tree ${PROJECT_BINARY_DIR}/include_paths/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${tree}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${tree}/${folder} SYMBOLIC)
  target_include_directories(${target} PRIVATE ${tree})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    target_include_directories(${target} INTERFACE ${tree})
  endif()
endfunction()

# Parsing the standard library again for each file would be a third of the build.
function(lwstune_share_precompiled_header target)
  if(TARGET lwstune_core AND NOT target STREQUAL lwstune_core)
    target_precompile_headers(${target} REUSE_FROM lwstune_core)
  endif()
endfunction()
# Compiling several files as one instantiates their templates once. It is not for what the
# interceptor links, which would then load libraries that it has no use for.
option(LWSTUNE_UNITY "Compile the tuner's and the tests' files in batches" ON)

# A precompiled header only suits code with the same flags, so programs get those of libraries.
set(CMAKE_CXX_COMPILE_OPTIONS_PIE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})

# lwstune_part(TARGET FOLDER [USES target...] [EXCEPT file...])
# A static library of the .cpp files in FOLDER, which is relative to the top of the project.
function(lwstune_part target folder)
  cmake_parse_arguments(part "" "" "USES;EXCEPT" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(TRANSFORM part_EXCEPT PREPEND ${PROJECT_SOURCE_DIR}/${folder}/)
  list(REMOVE_ITEM sources "" ${part_EXCEPT})
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${part_USES})
  lwstune_expose(${target} ${folder})
  lwstune_share_precompiled_header(${target})
endfunction()
