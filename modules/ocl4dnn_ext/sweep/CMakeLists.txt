# Every kernel family over odd shapes. The kernel tests and `ocl4dnn doctor --full` both run it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ocl4dnn_sweep OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(ocl4dnn_sweep INTERFACE .)
target_link_libraries(ocl4dnn_sweep PUBLIC ocl4dnn_ext_objects)
set_target_properties(ocl4dnn_sweep PROPERTIES POSITION_INDEPENDENT_CODE ON)
# It only lists shapes, which takes longer to optimise than it will ever run.
target_compile_options(ocl4dnn_sweep PRIVATE -O0)
