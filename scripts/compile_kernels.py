#!/usr/bin/env python3
"""Compiles what `ocl4dnn kernels --profile NAME` wrote, with that vendor's compiler, and judges the result.

Exits with 1 if a program does not compile, spills registers, takes too much local memory, leaves an AMD GPU
fewer than two waves on each SIMD, or lacks the matrix instruction that it was written for. An H100's spills are only
reported, since that card can be timed instead.
"""

import argparse
import functools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

CLANG = "clang-15"
# Debian 12's clang and ROCm libraries do not know these.
RECENT_AMD = ("gfx942", "gfx1100", "gfx1200")
FEWEST_WAVES = 2
TIMED_PROFILE = "sm_90"
# What one work-group can have on Hopper. The driver reports less, and the engine's probe tries the rest.
HOPPER_LOCAL_BYTES = 227 << 10
# As each disassembly spells them.
MATRIX_INSTRUCTIONS = {
    "AMPERE": "HMMA.1688.F32.TF32|HMMA.16816.F32",
    "TURING": "HMMA.1688.F32",
    "RDNA3": "v_wmma_f32_16x16x16_f16",
    "RDNA4": "v_wmma_f32_16x16x16_f16",
    "CDNA": "v_mfma_f32_16x16x16_?f16",
    "ARC": "dpas.8x8",
    "XE2": "dpas.8x8",
}


class CompilerError(Exception):
    pass


@dataclass(frozen=True)
class Program:
    profile: str
    name: str
    options: str
    largest_group: int
    local_limit: int
    source: Path = field(compare=False)

    @property
    def flags(self) -> list[str]:
        """Without -w, which would hide a spill's warning and disarm -pedantic-errors."""
        return [flag for flag in shlex.split(self.options) if flag != "-w"]

    @property
    def group_size(self) -> int:
        return number(r"-DGROUP_SIZE=(\d+)", self.options)

    @property
    def uses_warpgroups(self) -> bool:
        return "-DWARPGROUP_COLUMNS=" in self.options

    @property
    def matrix_instruction(self) -> str | None:
        if self.uses_warpgroups:
            return "HGMMA"
        return next((text for kind, text in MATRIX_INSTRUCTIONS.items() if f"-DMATRIX_{kind}=1" in self.options), None)


@dataclass
class Usage:
    """What a compiler does not tell is None."""

    local_bytes: int | None = None
    spilled_bytes: int | None = None
    registers: int | None = None
    waves: float | None = None
    simd_width: int | None = None
    listing: str = field(default="", repr=False)


def run(*command: str | Path) -> str:
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    except FileNotFoundError:
        raise CompilerError(f"{command[0]} is not installed") from None
    if result.returncode != 0:
        raise CompilerError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout + result.stderr


def number(pattern: str, text: str) -> int:
    """A report that has changed its wording must not pass for a clean one."""
    match = re.search(pattern, text)
    if match is None:
        raise CompilerError(f"the compiler's report lacks '{pattern}'")
    return int(match[1])


def total(pattern: str, text: str) -> int:
    return sum(map(int, re.findall(pattern, text)))


def installed(pattern: str, package: str) -> Path:
    for file in Path("/usr/lib").glob(pattern):
        return file
    raise CompilerError(f"{package} is not installed")


def clang(program: Program, output: Path, *options: str, compiler: str = CLANG) -> str:
    run(compiler, "-x", "cl", *program.flags, *options, "-S", "-o", output, program.source)
    return output.read_text()


def compile_for_amd(program: Program, scratch: Path) -> Usage:
    compiler, bitcode = CLANG, str(installed("*/amdgcn/bitcode/ocml.bc", "rocm-device-libs").parent)
    if program.profile in RECENT_AMD:
        compiler, bitcode = os.environ.get("RECENT_CLANG", ""), os.environ.get("RECENT_ROCM_BITCODE", "")
        if not compiler or not bitcode:
            raise CompilerError("set RECENT_CLANG to clang 19 or later, and RECENT_ROCM_BITCODE to ROCm 6.4's folder")
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={program.profile}", f"--rocm-device-lib-path={bitcode}"]
    text = clang(program, scratch / "program.s", *target, "-O3", compiler=compiler)
    local_bytes = number(r"; LDSByteSize: (\d+)", text)
    wave = number(r"\.wavefront_size: +(\d+)", text)
    waves: float = number(r"; Occupancy: (\d+)", text)
    if local_bytes > 0:
        # clang 15 forgets that the waves which fit in local memory are spread over four SIMDs.
        groups = ((64 if wave == 64 else 128) << 10) // local_bytes
        waves = min(waves, groups * -(-program.group_size // wave) / 4)
    spilled = number(r"; ScratchSize: (\d+)", text) + 4 * number(r"\.sgpr_spill_count: +(\d+)", text)
    return Usage(local_bytes, spilled, number(r"; NumVgprs: (\d+)", text), waves, wave, text)


def compile_for_intel(device: str, program: Program, scratch: Path) -> Usage:
    output = ["--format", "zebin", "-out_dir", str(scratch)]
    dumps = ["env", "IGC_ShaderDumpEnable=1", f"IGC_DumpToCustomDir={scratch}"] if program.matrix_instruction else []
    command = ["ocloc", "compile", "-file", str(program.source), "-device", device]
    log = run(*dumps, *command, "-options", " ".join(program.flags), *output)
    # The binary describes its kernel in YAML.
    text = next(scratch.glob("*.bin")).read_text(errors="replace")
    spilled = total(r"type: +(?:scratch|global)\s+usage: +\w+\s+size: +(\d+)", text)
    if "spill" in log and spilled == 0:
        raise CompilerError(log)
    listing = "".join(file.read_text(errors="replace") for file in scratch.glob("*.asm"))
    return Usage(total(r"slm_size: +(\d+)", text), spilled, None, None, number(r"simd_size: +(\d+)", text), listing)


def compile_as_plain_opencl(program: Program, scratch: Path) -> Usage:
    """ocloc no longer knows Haswell. This has its 32-bit addresses, and only what OpenCL C 1.2 guarantees."""
    core = "+cl_khr_byte_addressable_store,+cl_khr_global_int32_base_atomics,+cl_khr_local_int32_base_atomics"
    strict = ["--target=spir", "-Xclang", f"-cl-ext=-all,{core}", "-pedantic-errors"]
    clang(program, scratch / "program.ll", *strict, "-O0", "-emit-llvm")
    return Usage()


@functools.cache
def ptxas_architecture(wanted: str) -> str:
    """CUDA 13 has dropped the cards before sm_75, whose registers and limits are the same."""
    return wanted if f"'{wanted}'" in run("ptxas", "--help") else "sm_75"


def with_hopper_instructions(ptx: str) -> str:
    """As the engine does with the driver's PTX: see device/warpgroup_hardware.h."""
    return re.sub(r"\.version .*\n\.target .*", ".version 8.0\n.target sm_90a", re.sub(r"/\*@|@\*/", "", ptx))


def compile_for_nvidia(program: Program, scratch: Path) -> Usage:
    library = installed("clc/nvptx64--nvidiacl.bc", "libclc-15")
    # clang 15 knows nothing after sm_86, whose PTX the later cards take.
    target = ["--target=nvptx64--nvidiacl", f"-march={min(program.profile, 'sm_86')}"]
    for option in ("-target-feature", "+ptx70", "-mlink-builtin-bitcode", str(library)):
        target += ["-Xclang", option]
    ptx = scratch / "program.ptx"
    # libclc lacks this function, so another that reads a register stands in.
    code = clang(program, ptx, *target, "-Dget_global_offset=get_num_groups", "-O3")
    architecture = ptxas_architecture(program.profile)
    if program.uses_warpgroups:
        ptx.write_text(with_hopper_instructions(code))
        architecture = "sm_90a"
    # clang drops the work-group's size, by which the driver limits a kernel's registers.
    limits = [f"-arch={architecture}", f"-maxntid={program.group_size}"]
    text = run("ptxas", "-v", *limits, "-o", scratch / "program.cubin", ptx)
    # libclc, unlike the driver's own library, converts a vector of halves on the stack.
    # A vector has four of them, or eight in a loader that filters for the matrix units.
    filters = program.matrix_instruction and "-DFUSED_DEPTHWISE=1" in program.options
    vector_bytes = (16 if filters else 8) if re.search(r"_(HALF|TYPE)=1\b", program.options) else 0
    frame = number(r"(\d+) bytes stack frame", text) - vector_bytes
    spilled = max(frame, number(r"(\d+) bytes spill stores", text))
    listing = run("nvdisasm", scratch / "program.cubin") if program.matrix_instruction else ""
    registers = number(r"Used (\d+) registers", text)
    return Usage(total(r"(\d+) bytes smem", text), spilled, registers, None, 32, listing)


def compiler_for(profile: str) -> Callable[[Program, Path], Usage]:
    # ocloc 22 does not know Xe2. Ponte Vecchio has the same matrix instruction and registers.
    intel_devices = {"gen9": "skl", "xe_lp": "tgllp", "arc": "acm-g10", "xe2": "pvc"}
    if profile in intel_devices:
        return functools.partial(compile_for_intel, intel_devices[profile])
    if profile == "haswell":
        return compile_as_plain_opencl
    if profile.startswith("gfx"):
        return compile_for_amd
    if profile.startswith("sm_"):
        return compile_for_nvidia
    raise CompilerError(f"no compiler is known for the profile '{profile}'")


def faults_of(program: Program, usage: Usage) -> list[str]:
    local_limit = HOPPER_LOCAL_BYTES if program.uses_warpgroups else program.local_limit
    checks = [
        (bool(usage.spilled_bytes) and program.profile != TIMED_PROFILE, f"spills {usage.spilled_bytes} bytes"),
        ((usage.local_bytes or 0) > local_limit, f"takes {usage.local_bytes} bytes of local memory"),
        (program.group_size > program.largest_group, f"has {program.group_size} work-items in a work-group"),
        (usage.waves is not None and usage.waves < FEWEST_WAVES, f"keeps {usage.waves} waves on a SIMD"),
        (not re.search(program.matrix_instruction or "", usage.listing), f"has no {program.matrix_instruction}"),
    ]
    return [fault for fails, fault in checks if fails]


def judge(program: Program) -> tuple[Usage | None, list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            usage = compiler_for(program.profile)(program, Path(scratch))
        except CompilerError as error:
            return None, [str(error)]
    return usage, faults_of(program, usage)


def programs_in(folder: Path) -> list[Program]:
    try:
        index = json.loads((folder / "kernels.json").read_text())
    except (OSError, ValueError) as error:
        sys.exit(f"{folder} is not a folder that `ocl4dnn kernels` wrote: {error}")
    if index.get("format_version") != 1 or not index["profile"]:
        sys.exit(f"{folder} must come from this release's `ocl4dnn kernels --profile NAME`")
    limits = index["largest_work_group"], index["local_bytes"]
    return [
        Program(index["profile"], name, entry["options"], *limits, folder / f"{name}.cl")
        for name, entry in index["programs"].items()
    ]


def summary(usages: list[Usage]) -> str:
    parts = [f"{len(usages)} programs compile"]
    if registers := [usage.registers for usage in usages if usage.registers is not None]:
        parts.append(f"at most {max(registers)} registers")
    if waves := [usage.waves for usage in usages if usage.waves is not None]:
        parts.append(f"at least {min(waves):g} waves")
    if local_bytes := [usage.local_bytes for usage in usages if usage.local_bytes is not None]:
        parts.append(f"at most {max(local_bytes)} bytes of local memory")
    if spills := [usage.spilled_bytes for usage in usages if usage.spilled_bytes]:
        parts.append(f"{len(spills)} spill up to {max(spills)} bytes")
    return ", ".join(parts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="compilers at once")
    parser.add_argument("--verbose", action="store_true", help="print what each program uses")
    arguments = parser.parse_args()

    # Folders share most of their programs.
    programs = list(dict.fromkeys(program for folder in arguments.folders for program in programs_in(folder)))
    usages: dict[str, list[Usage]] = {program.profile: [] for program in programs}
    failures = 0
    with ThreadPoolExecutor(max(arguments.jobs, 1)) as pool:
        for program, (usage, faults) in zip(programs, pool.map(judge, programs), strict=True):
            if usage is not None:
                usages[program.profile].append(usage)
            if faults or arguments.verbose:
                print(
                    f"{program.profile} {program.source}: {'; '.join(faults) or usage}\n    {program.options}",
                    flush=True,
                )
            failures += bool(faults)
    for profile, compiled in usages.items():
        print(f"{profile}: {summary(compiled)}")
    print(f"{failures} of {len(programs)} programs fail")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
