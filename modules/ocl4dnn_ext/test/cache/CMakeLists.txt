add_executable(ocl4dnn_cache_tests test_caches.cpp test_bad_files.cpp test_migration.cpp test_precision.cpp
  test_rates.cpp)
target_link_libraries(ocl4dnn_cache_tests PRIVATE ocl4dnn_ext_objects ocl4dnn_support GTest::gtest_main)
target_compile_definitions(ocl4dnn_cache_tests PRIVATE "CACHE_FIXTURES=\"${PROJECT_SOURCE_DIR}/testdata/cache\"")
add_test(NAME ocl4dnn_cache_tests COMMAND ocl4dnn_cache_tests)
