# Cards that are not here. `.ci/profiles` compiles their programs, and runs their plans for whole networks.
if(NOT TARGET ocl4dnn_kernel_folder)
  return()
endif()
find_package(nlohmann_json REQUIRED)
set(libraries ocl4dnn_ext_objects ocl4dnn_kernel_folder ocl4dnn_support)

add_executable(ocl4dnn_seeded_kernels seeded_kernels.cpp)
target_link_libraries(ocl4dnn_seeded_kernels PRIVATE ${libraries})

add_executable(ocl4dnn_profile_tests bundled_fusion_test.cpp chain_test.cpp driver_report_test.cpp
  intel_driver_test.cpp joint_selection_test.cpp mixed_machines_test.cpp real_plans_test.cpp whole_plan_test.cpp)
target_link_libraries(ocl4dnn_profile_tests PRIVATE ocl4dnn_sweep ${libraries} nlohmann_json::nlohmann_json GTest::gtest_main)
add_test(NAME profiles COMMAND ocl4dnn_profile_tests --gtest_filter=-*WholePlan*:*IntelDriver*:Chains*)
add_test(NAME chains COMMAND ocl4dnn_profile_tests --gtest_filter=Chains*)

add_python_test(kernels_command "${CMAKE_CURRENT_SOURCE_DIR}/../tool/test_kernels.py"
  ENVIRONMENT "OCL4DNN_TOOL=$<TARGET_FILE:ocl4dnn>")
