#pragma once

// The whole tool. On Linux it lives in a module that main() loads.
extern "C" int ocl4dnnMain(int argc, char** argv);
