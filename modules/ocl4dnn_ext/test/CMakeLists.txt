find_package(GTest REQUIRED)
# Tests take longer to optimise than their own code will ever run.
add_compile_options(${unoptimised})

# For tests that run many programs on tiny tensors, where PoCL's optimiser would take most of the time. .ci/full runs
# the kernel and network tests with it on.
set(unoptimised_kernels POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
