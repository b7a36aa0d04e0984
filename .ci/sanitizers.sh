# Sourced by the scripts that test a sanitized build.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# build_sanitized FOLDER FLAGS TARGET...
# Unoptimised, with line numbers alone and with Clang's precompiled headers, it compiles fastest.
build_sanitized() {
    stage "Building"
    scripts/install_dependencies --tests pocl-opencl-icd "${sanitizer_packages[@]}"
    cmake -S . -B "$1" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=clang++-14 \
        -DCMAKE_CXX_FLAGS="$2 -O0 -gline-tables-only" -DOCL4DNN_WITH_IMGCODECS=OFF \
        -DCMAKE_{EXE,MODULE,SHARED}_LINKER_FLAGS=-fuse-ld=lld-14 -DCMAKE_PROJECT_INCLUDE="$PWD/.ci/precompile.cmake"
    cmake --build "$1" --target "${@:3}" --parallel "$cores"
}

# PoCL alone: Intel's GPU driver loads libraries in a way that the sanitizers refuse.
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd OPENCV_OPENCL_DEVICE=Portable::0
