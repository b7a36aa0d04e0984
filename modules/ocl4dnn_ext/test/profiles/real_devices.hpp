// What real drivers report. None of it comes from a run of the engine: it was put together from public clinfo and
// clpeak output and from the drivers' source, with the makers' specifications where those left a gap. Only the
// extensions that the engine asks about are listed, and every device is given the same memory.
#pragma once

#include "device/driver_report.hpp"

#include <map>

namespace cv::ocl4dnn_ext {

inline std::map<std::string, DriverReport> realDevices() {
    struct Driver {
        const char* platform;
        const char* vendor;
        const char* version;
        const char* openCl;
        const char* extensions;
    };
    const char* amd = "AMD Accelerated Parallel Processing";
    const char* amdVendor = "Advanced Micro Devices, Inc.";
    const char* amdExtensions = "cl_amd_device_attribute_query cl_khr_subgroups";
    const char* qualcomm = "QUALCOMM Snapdragon(TM)";
    // clang-format off
    const Driver cuda{"NVIDIA CUDA", "NVIDIA Corporation", "565.57.01", "OpenCL 3.0 CUDA", "cl_nv_device_attribute_query"};
    const Driver rocm{amd, amdVendor, "3581.0 (HSA1.1,LC)", "OpenCL 2.0", amdExtensions};
    const Driver oldRocm{amd, amdVendor, "3581.0 (HSA1.1,LC)", "OpenCL 1.2", "cl_amd_device_attribute_query"};
    const Driver hsail{amd, amdVendor, "3516.0 (PAL,HSAIL)", "OpenCL 2.0 AMD-APP (3516.0)", amdExtensions};
    const Driver clover{"Clover", "AMD", "23.1.3", "OpenCL 1.1 Mesa 23.1.3", ""};
    const Driver radeonsi{"rusticl", "AMD", "24.2.8", "OpenCL 3.0", "cl_khr_subgroup_shuffle"};
    const Driver iris{"rusticl", "Intel", "24.2.8", "OpenCL 3.0", "cl_khr_subgroup_shuffle"};
    const Driver neo{"Intel(R) OpenCL Graphics", "Intel(R) Corporation", "25.18.33578.6", "OpenCL 3.0 NEO",
                     "cl_intel_subgroups cl_intel_required_subgroup_size cl_khr_subgroup_shuffle"};
    const Driver neoXmx{neo.platform, neo.vendor, neo.version, neo.openCl,
                        "cl_intel_subgroups cl_intel_required_subgroup_size cl_khr_subgroup_shuffle "
                        "cl_intel_subgroup_matrix_multiply_accumulate"};
    const Driver apple{"Apple", "Apple", "1.2 1.0", "OpenCL 1.2", ""};
    const Driver intelMac{"Apple", "Intel", "1.2(Oct 30 2020 14:39:13)", "OpenCL 1.2", ""};
    const Driver adreno330{qualcomm, "QUALCOMM", "OpenCL 1.1 QUALCOMM", "OpenCL 1.1 Adreno(TM) 330", ""};
    const Driver adreno530{qualcomm, "QUALCOMM", "OpenCL 2.0 QUALCOMM", "OpenCL 2.0 Adreno(TM) 530", "cl_khr_subgroups"};
    const Driver adreno650{qualcomm, "QUALCOMM", "OpenCL 2.0 QUALCOMM", "OpenCL 2.0 Adreno(TM) 650", "cl_khr_subgroups"};
    const Driver adreno750{qualcomm, "QUALCOMM", "OpenCL 3.0 QUALCOMM", "OpenCL 3.0 Adreno(TM) 750", "cl_khr_subgroups"};
    const Driver midgard{"ARM Platform", "ARM", "1.2", "OpenCL 1.2 v1.r12p0-04rel0", ""};
    const Driver bifrost{"ARM Platform", "ARM", "2.0", "OpenCL 2.0 v1.r9p0-01rel0", ""};
    const Driver valhall{"ARM Platform", "ARM", "3.0", "OpenCL 3.0 v1.r32p1-01eac0", "cl_khr_subgroups cl_khr_subgroup_shuffle"};
    const Driver pocl{"Portable Computing Language", "GenuineIntel", "6.0+debian", "OpenCL 3.0 PoCL", ""};
    const Driver llvmpipe{"rusticl", "Mesa", "22.3.6", "OpenCL 3.0", ""};
    const Driver board{"Intel(R) FPGA SDK for OpenCL(TM)", "Intel Corp", "20.3", "OpenCL 1.0 Intel(R) FPGA SDK", ""};
    // clang-format on

    struct Row {
        const char* key;
        Driver driver;
        const char* name;
        int computeUnits, megahertz;
        size_t largestGroup, localKilobytes;
        bool sharesHostMemory;
        int subgroupWidth = 0, computeCapability = 0, smallestSubgroup = 0;
        DeviceKind kind = DeviceKind::Gpu;
    };
    // clang-format off
    const Row rows[] = {
        {"titan_xp",         cuda,      "NVIDIA TITAN Xp",            30,  1582, 1024, 48,  false, 32, 61},
        {"gtx_1660_ti",      cuda,      "NVIDIA GeForce GTX 1660 Ti", 24,  1590, 1024, 48,  false, 32, 75},
        {"t4",               cuda,      "Tesla T4",                   40,  1590, 1024, 48,  false, 32, 75},
        {"rtx_3060",         cuda,      "NVIDIA GeForce RTX 3060",    28,  1777, 1024, 48,  false, 32, 86},
        {"rtx_4090",         cuda,      "NVIDIA GeForce RTX 4090",    128, 2520, 1024, 48,  false, 32, 89},
        {"h100",             cuda,      "NVIDIA H100 80GB HBM3",      132, 1980, 1024, 48,  false, 32, 90},
        {"b200",             cuda,      "NVIDIA B200",                148, 1965, 1024, 48,  false, 32, 100},

        {"rx_580",           oldRocm,   "gfx803",                     36,  1411, 256,  64,  false, 64},
        {"rx_580_windows",   hsail,     "Ellesmere",                  36,  1340, 256,  32,  false, 64},
        {"vega_64_windows",  hsail,     "gfx900",                     64,  1630, 256,  32,  false, 64},
        {"vega_8",           rocm,      "gfx902:xnack+",              8,   1100, 256,  64,  false, 64},
        {"rx_6800",          rocm,      "gfx1030",                    30,  2475, 256,  64,  false, 32},
        {"rx_7700_xt",       rocm,      "gfx1101",                    27,  2226, 256,  64,  false, 32},
        {"rx_9070_xt",       rocm,      "gfx1201",                    32,  2400, 256,  64,  false, 32},
        {"strix_halo",       rocm,      "gfx1151",                    20,  2900, 256,  64,  false, 32},
        {"mi100",            rocm,      "gfx908:sramecc+:xnack-",     120, 1502, 256,  64,  false, 64},
        {"mi250x",           rocm,      "gfx90a:sramecc+:xnack-",     110, 1700, 256,  64,  false, 64},

        {"rx_5500_clover",   clover,    "AMD Radeon RX 5500 XT (navi14, LLVM 15.0.7, DRM 3.52, 6.3.9-arch1-1)",       22, 1900, 256,  64, false},
        {"rx_5500_mesa",     radeonsi,  "AMD Radeon RX 5500 XT (radeonsi, navi14, LLVM 18.1.8, DRM 3.57, 6.10.2)",    22, 1900, 1024, 64, false},
        {"rx_570_mesa",      radeonsi,  "AMD Radeon RX 570 Series (radeonsi, polaris10, LLVM 18.1.8, DRM 3.57)",      32, 1244, 1024, 64, false},
        {"rx_6800_mesa",     radeonsi,  "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 18.1.8, DRM 3.57)",               60, 2475, 1024, 64, false},
        {"rx_9070_xt_mesa",  radeonsi,  "AMD Radeon RX 9070 XT (radeonsi, gfx1201, ACO, DRM 3.64)",                   64, 2970, 1024, 64, false},
        {"renoir_mesa",      radeonsi,  "AMD Radeon Graphics (radeonsi, renoir, LLVM 18.1.8, DRM 3.54)",              7,  1600, 1024, 64, false},
        {"vangogh_mesa",     radeonsi,  "AMD Custom GPU 0405 (radeonsi, vangogh, LLVM 17.0.6, DRM 3.57)",             8,  1600, 1024, 64, false},
        {"rembrandt_mesa",   radeonsi,  "AMD Radeon 680M (radeonsi, rembrandt, LLVM 20.1.2, DRM 3.61)",               12, 2200, 1024, 64, false},
        {"raphael_mesa",     radeonsi,  "AMD Ryzen 9 7950X 16-Core Processor (radeonsi, raphael_mendocino, ACO)",     2,  2200, 1024, 64, false},
        {"phoenix_mesa",     radeonsi,  "AMD Radeon 780M (radeonsi, phoenix, LLVM 19.1.7, DRM 3.61)",                 12, 2700, 1024, 64, false},
        {"strix_mesa",       radeonsi,  "AMD Radeon 890M Graphics (radeonsi, strix1, ACO)",                           16, 2900, 1024, 64, true},

        {"uhd_630",          neo,       "Intel(R) UHD Graphics 630",       24,  1150, 256,  64,  true,  0, 0, 8},
        {"iris_xe",          neo,       "Intel(R) Iris(R) Xe Graphics",    96,  1300, 512,  64,  true,  0, 0, 8},
        {"arc_a750",         neoXmx,    "Intel(R) Arc(TM) A750 Graphics",  448, 2400, 1024, 64,  false, 0, 0, 8},
        {"arc_b580",         neoXmx,    "Intel(R) Arc(TM) B580 Graphics",  160, 2850, 1024, 128, false, 0, 0, 16},
        {"lunar_lake",       neoXmx,    "Intel(R) Arc(TM) 140V GPU",       64,  1950, 1024, 128, true,  0, 0, 16},
        {"iris_xe_mesa",     iris,      "Mesa Intel(R) Xe Graphics (TGL GT2)",       6,  400, 1024, 64, true},
        {"arc_a750_mesa",    iris,      "Mesa Intel(R) Arc(tm) A750 Graphics (DG2)", 28, 400, 1024, 64, true},
        {"lunar_lake_mesa",  iris,      "Mesa Intel(R) Graphics (LNL)",              8,  400, 1024, 64, true},
        {"iris_mac",         intelMac,  "Iris",                            40,  1200, 512,  64,  true},

        {"m1",               apple,     "Apple M1",                   8,  1000, 256,  32, true},
        {"m1_7_cores",       apple,     "Apple M1",                   7,  1000, 256,  32, true},
        {"adreno_330",       adreno330, "QUALCOMM Adreno(TM)",        4,  320,  512,  8,  true},
        {"adreno_530",       adreno530, "QUALCOMM Adreno(TM)",        4,  1,    1024, 32, true},
        {"adreno_650",       adreno650, "QUALCOMM Adreno(TM)",        3,  1,    1024, 32, true},
        {"adreno_750",       adreno750, "QUALCOMM Adreno(TM) 750",    6,  1,    1024, 32, true},
        {"mali_t628",        midgard,   "Mali-T628",                  4,  600,  256,  32, true},
        {"mali_t628_2_cores", midgard,  "Mali-T628",                  2,  600,  256,  32, true},
        {"mali_g71",         bifrost,   "Mali-G71",                   8,  5,    256,  32, true},
        {"mali_g610",        valhall,   "Mali-G610 r0p0",             4,  1000, 1024, 32, true},

        {"processor",        pocl,      "cpu-haswell-13th Gen Intel(R) Core(TM) i7-13700K", 24, 5400, 4096, 2048, true, 0, 0, 0, DeviceKind::Cpu},
        {"llvmpipe",         llvmpipe,  "llvmpipe (LLVM 15.0.6, 256 bits)", 8, 300,  1024, 32, true,  0, 0, 0, DeviceKind::Cpu},
        {"fpga",             board,     "pac_a10 : Intel PAC Platform",     1, 1000, 1024, 16, false, 0, 0, 0, DeviceKind::Accelerator},
    };
    // clang-format on

    std::map<std::string, DriverReport> reports;
    for (const Row& row : rows) {
        const Driver& driver = row.driver;
        DriverReport report{driver.platform, row.name, driver.version, driver.openCl, driver.extensions, row.kind};
        report.vendor = driver.vendor;
        report.computeUnits = row.computeUnits;
        report.megahertz = row.megahertz;
        report.largestGroup = row.largestGroup;
        report.localBytes = row.localKilobytes << 10;
        report.largestAllocation = size_t{512} << 20;
        report.memoryBytes = size_t{2} << 30;
        report.sharesHostMemory = row.sharesHostMemory;
        report.subgroupWidth = row.subgroupWidth;
        report.computeCapability = row.computeCapability;
        report.smallestSubgroup = row.smallestSubgroup;
        reports[row.key] = report;
    }
    return reports;
}

inline DriverReport realDevice(const std::string& key) {
    static const std::map<std::string, DriverReport> all = realDevices();
    return all.at(key);
}

} // namespace cv::ocl4dnn_ext
