# Gives the targets with many files a precompiled header, which saves a third of the time. The Python package's
# build has none, so it shows a missing #include.
function(precompile_common_headers)
  set(common <opencv2/dnn.hpp> <algorithm> <any> <filesystem> <functional> <future> <list> <map> <optional> <random>
             <set> <variant>)
  foreach(target ocl4dnn_ext_objects ocl4dnn_support ocl4dnn_sweep ocl4dnn_tool ocl4dnn_training)
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE ${common})
    endif()
  endforeach()
  foreach(target ocl4dnn_fault_tests ocl4dnn_kernel_tests ocl4dnn_network_tests ocl4dnn_reader_tests)
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE ${common} <gtest/gtest.h>)
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL precompile_common_headers)
