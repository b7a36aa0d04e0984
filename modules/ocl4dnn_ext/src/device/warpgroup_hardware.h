// warpgroup.h in PTX. NVIDIA's OpenCL compiler cannot target sm_90a, so each instruction is written as a comment, which
// warpgroups.cpp opens in the compiler's output.
#ifndef OCL4DNN_WARPGROUP_HARDWARE_H
#define OCL4DNN_WARPGROUP_HARDWARE_H

#define HOPPER(text) "/*@" text "@*/"
#define ADDRESS(pointer) ((uint)(size_t)(pointer))

INLINE void initSignal(Signal signal, int arrivals) {
    __asm__ volatile(HOPPER("mbarrier.init.shared::cta.b64 [%0], %1;")::"r"(ADDRESS(signal)), "r"(arrivals) : "memory");
}

INLINE void publishSignals(void) {
    __asm__ volatile(HOPPER("fence.proxy.async.shared::cta;")::: "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void expectQuads(Signal signal, int quads) {
    __asm__ volatile(HOPPER("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;")::"r"(ADDRESS(signal)),
                     "r"(16 * quads)
                     : "memory");
}

INLINE void beginBulkCopy(__local uint4* to, const __global uint4* from, int quads, Signal signal) {
    __asm__ volatile(HOPPER("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];")
                     :
                     : "r"(ADDRESS(to)), "l"((ulong)from), "r"(16 * quads), "r"(ADDRESS(signal))
                     : "memory");
}

INLINE void arriveAsSubgroup(Signal signal) {
    __asm__ volatile(HOPPER("{ .reg .pred p; setp.eq.s32 p, %1, 0; @p mbarrier.arrive.shared::cta.b64 _, [%0]; }")
                     :
                     : "r"(ADDRESS(signal)), "r"(laneNumber())
                     : "memory");
}

INLINE void awaitSignal(Signal signal, int phase) {
    __asm__ volatile(HOPPER("{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; "
                            "@!p bra again; }")
                     :
                     : "r"(ADDRESS(signal)), "r"(phase)
                     : "memory");
}
#define awaitSignalAlone awaitSignal

INLINE void pinSums(float* sums) {
    UNROLL
    for (int i = 0; i < WARPGROUP_SUMS; ++i)
        __asm__ volatile("" : "+f"(sums[i])::"memory");
}

#define openProducts() __asm__ volatile(HOPPER("wgmma.fence.sync.aligned;")::: "memory")
#define closeProducts() __asm__ volatile(HOPPER("wgmma.commit_group.sync.aligned;")::: "memory")

// For all batches. Leaving one in flight gave wrong sums of halves under driver 580, and gained nothing for floats.
INLINE void awaitProducts(float* sums) {
    __asm__ volatile(HOPPER("wgmma.wait_group.sync.aligned 0;")::: "memory");
    pinSums(sums);
}

#define FOUR_SUMS(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SIXTEEN_SUMS(i) FOUR_SUMS(i), FOUR_SUMS(i + 4), FOUR_SUMS(i + 8), FOUR_SUMS(i + 12)
#define SIXTY_FOUR_SUMS(i) SIXTEEN_SUMS(i), SIXTEEN_SUMS(i + 16), SIXTEEN_SUMS(i + 32), SIXTEEN_SUMS(i + 48)
#define NAMES_TO_16 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define NAMES_TO_32 NAMES_TO_16 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_TO_48 NAMES_TO_32 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define NAMES_TO_64 NAMES_TO_48 ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_TO_80 NAMES_TO_64 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"
#define NAMES_TO_96 NAMES_TO_80 ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define NAMES_TO_112                                                                                                   \
    NAMES_TO_96 ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111"
#define NAMES_TO_128                                                                                                   \
    NAMES_TO_112 ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

#if WARPGROUP_COLUMNS == 32
#define SHAPE "m64n32"
#define SUM_OPERANDS SIXTEEN_SUMS(0)
#define OPERAND_NAMES "{" NAMES_TO_16 "}, {%16, %17, %18, %19}, %20"
#define ADDING "%21"
#elif WARPGROUP_COLUMNS == 64
#define SHAPE "m64n64"
#define SUM_OPERANDS SIXTEEN_SUMS(0), SIXTEEN_SUMS(16)
#define OPERAND_NAMES "{" NAMES_TO_32 "}, {%32, %33, %34, %35}, %36"
#define ADDING "%37"
#elif WARPGROUP_COLUMNS == 96
#define SHAPE "m64n96"
#define SUM_OPERANDS SIXTEEN_SUMS(0), SIXTEEN_SUMS(16), SIXTEEN_SUMS(32)
#define OPERAND_NAMES "{" NAMES_TO_48 "}, {%48, %49, %50, %51}, %52"
#define ADDING "%53"
#elif WARPGROUP_COLUMNS == 128
#define SHAPE "m64n128"
#define SUM_OPERANDS SIXTY_FOUR_SUMS(0)
#define OPERAND_NAMES "{" NAMES_TO_64 "}, {%64, %65, %66, %67}, %68"
#define ADDING "%69"
#else
#define SHAPE "m64n256"
#define SUM_OPERANDS SIXTY_FOUR_SUMS(0), SIXTY_FOUR_SUMS(64)
#define OPERAND_NAMES "{" NAMES_TO_128 "}, {%128, %129, %130, %131}, %132"
#define ADDING "%133"
#endif

// Only 16-bit operands can be transposed, so only they say that they are not.
#define ISSUE(types, transposition)                                                                                    \
    __asm__ volatile(HOPPER("{ .reg .pred p; setp.ne.b32 p, " ADDING ", 0; wgmma.mma_async.sync.aligned." SHAPE types  \
                            " " OPERAND_NAMES ", p, 1, 1" transposition "; }")                                         \
                     : SUM_OPERANDS                                                                                    \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(upsample((uint)BAND_QUADS, b)), "r"((int)adds))

// The low word of a descriptor. In quads: where the matrix starts, and the distance between its two halves.
typedef uint Matrix;

INLINE Matrix matrixAt(const __local uint4* b) {
    return ADDRESS(b) / 16 % 0x4000 | INSTRUCTION_QUADS / 2 << 16;
}

INLINE void beginProduct(Subgroups subgroups, int format, bool adds, float* sums, const uint* a, Matrix b) {
    if (format == HALF_PAIRS)
        ISSUE("k16.f32.f16.f16", ", 0");
    else if (format == TF32)
        ISSUE("k8.f32.tf32.tf32", "");
    else
        ISSUE("k16.f32.bf16.bf16", ", 0");
}

#endif
