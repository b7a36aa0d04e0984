find_package(GTest REQUIRED)
# Tests take longer to optimise than their own code will ever run.
if(NOT MSVC)
  add_compile_options(-O0)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
