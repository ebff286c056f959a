#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The driver API, called as Python's packages call it, alone and beside both runtimes."""
import ctypes
import os
import struct
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_uint64, c_void_p, create_string_buffer
from pathlib import Path
from typing import Any

import tap

if "VSIMT_GROUP_FD" not in os.environ:
    os.execvp("vsimt", ["vsimt", "run", "-q", "--profile", "h100", "--", sys.executable, *sys.argv])

# The name of a real driver's file leads to ours too.
cuda = ctypes.CDLL("/usr/lib/elsewhere/libcuda.so.580.1")

INVALID_VALUE, NOT_INITIALIZED, INVALID_IMAGE, INVALID_CONTEXT = 1, 3, 200, 201
NO_BINARY, INVALID_PTX, INVALID_HANDLE, NOT_FOUND = 209, 218, 400, 500
ILLEGAL_ADDRESS, DESTROYED, NOT_SUPPORTED = 700, 709, 801
GRANULE = 2 << 20

HEAD = b".version 7.0\n.target sm_75\n.address_size 64\n"
LINE = HEAD + b"""
.visible .global .u32 base = 100;
.visible .entry line(.param .u16 scale, .param .u64 out) {
    .reg .b32 t, s, b; .reg .b64 p;
    mov.u32 t, %tid.x; ld.param.u16 s, [scale]; ld.param.u64 p, [out]; ld.global.u32 b, [base];
    mad.lo.u32 b, s, t, b; mad.wide.u32 p, t, 4, p; st.u32 [p], b;
}
.visible .entry where(.param .u16 unused, .param .u64 out) {
    .reg .b32 s; .reg .b64 p;
    mov.u32 s, %smid; ld.param.u64 p, [out]; mad.wide.u32 p, s, 4, p; st.u32 [p], 1;
}
"""
CALLER = HEAD + b"""
.extern .func (.param .b32 r) answer();
.visible .entry line(.param .u16 unused, .param .u64 out) {
    .reg .b32 v; .reg .b64 p; .param .b32 r;
    call (r), answer, (); ld.param.b32 v, [r]; ld.param.u64 p, [out]; st.u32 [p], v;
}
"""
FETCH = HEAD + b"""
.visible .entry line(.param .u16 quarters, .param .u64 out) {
    .reg .b16 q; .reg .b32 x, v; .reg .b64 p, texture;
    ld.param.u16 q, [quarters]; ld.param.u64 p, [out]; ld.u64 texture, [p + 8];
    cvt.rn.f32.u16 x, q; mul.f32 x, x, 0.25;
    tex.2d.v4.f32.f32 {v, x, x, x}, [texture, {x, x}]; st.b32 [p], v;
}
"""
CALLEE = HEAD + b".visible .func (.param .b32 r) answer() { st.param.b32 [r], 42; ret; }"


def result(name: str, *args: Any) -> int:
    return int(getattr(cuda, name)(*(c_uint64(a) if isinstance(a, int) else a for a in args)))


def call(name: str, *args: Any) -> None:
    error = result(name, *args)
    assert not error, f"{name}: {error}"


def make(name: str, *args: Any) -> int:
    made = c_uint64()
    call(name, byref(made), *args)
    return made.value


def ask(name: str, subject: int) -> int:
    answer = c_uint64()
    call(name, subject, byref(answer))
    return answer.value


def words(address: int, count: int) -> list[int]:
    host = (c_int * count)()
    call("cuMemcpyDtoH_v2", host, address, 4 * count)
    return list(host)


def kernel(image: bytes = LINE, name: bytes = b"line") -> int:
    return make("cuModuleGetFunction", make("cuModuleLoadData", image), name)


def arguments(scale: int, out: int) -> Any:
    return (c_char_p * 2)(struct.pack("H", scale), struct.pack("Q", out))


def launch(function: int, scale: int, out: int, stream: int = 0, blocks: int = 1) -> int:
    return result("cuLaunchKernel", function, blocks, 1, 1, 4, 1, 1, 0, stream,
                  arguments(scale, out), None)


@contextmanager
def primary() -> Iterator[int]:
    """The primary context, and 4 KiB of its memory."""
    call("cuInit", 0)
    call("cuCtxPushCurrent_v2", make("cuDevicePrimaryCtxRetain", 0))
    try:
        yield make("cuMemAlloc_v2", 4096)
    finally:
        call("cuCtxPopCurrent_v2", None)
        call("cuDevicePrimaryCtxRelease_v2", 0)


def test_nothing_starts_unasked() -> None:
    assert result("cuDeviceGetCount", byref(c_int())) == NOT_INITIALIZED
    call("cuInit", 0)
    assert make("cuDeviceGetAttribute", 16, 0) == 132
    assert make("cuCtxGetCurrent") == 0
    assert result("cuMemAlloc_v2", byref(c_uint64()), 4) == INVALID_CONTEXT


def test_launches() -> None:
    with primary() as out:
        line = kernel()
        assert not launch(line, 3, out) and words(out, 4) == [100, 103, 106, 109]
        for size, expected in (15, INVALID_VALUE), (16, 0):
            length = c_uint64(size)
            packed = create_string_buffer(struct.pack("HQ", 5, out))
            extra = (c_void_p * 5)(1, ctypes.addressof(packed), 2, ctypes.addressof(length), 0)
            assert result("cuLaunchKernel", line, 1, 1, 1, 2, 1, 1, 0, 0, None, extra) == expected
        assert words(out, 3) == [100, 105, 106]
        assert launch(line, 1, out, blocks=0) == INVALID_VALUE
        assert launch(0, 1, out) == INVALID_HANDLE
        assert make("cuCtxGetDevice_v2", 12345) == 0
        block = c_int()
        assert make("cuOccupancyMaxPotentialBlockSize", byref(block), line, None, 0, 300) == 1056
        assert block.value == 256


def test_contexts_are_apart() -> None:
    with primary() as out:
        line, event = kernel(), make("cuEventCreate", 0)
        first = make("cuCtxGetCurrent")
        assert not launch(line, 1, out)
        call("cuEventRecord", event, 0)
        second = make("cuCtxCreate_v2", 0, 0)
        other = make("cuMemAlloc_v2", 16)
        assert launch(line, 1, other) == INVALID_HANDLE
        call("cuStreamWaitEvent", 0, event, 0)
        call("cuEventQuery", event)
        call("cuMemcpyPeer", other, second, out, first, 16)
        assert words(other, 4) == words(out, 4) == [100, 101, 102, 103]
        assert make("cuPointerGetAttribute", 1, out) == first
        attributes = (c_int * 32)()
        assert not ctypes.CDLL("libcudart.so.13").cudaPointerGetAttributes(attributes, c_uint64(out))
        assert attributes[0] == make("cuPointerGetAttribute", 2, out)
        pinned = make("cuMemAllocHost_v2", 16)
        call("cuMemsetD32_v2", pinned, 5, 4)
        call("cuMemcpy", out, pinned, 8)
        assert words(out, 3) == [5, 5, 102]
        assert not launch(kernel(), 1, 8) and result("cuCtxSynchronize") == ILLEGAL_ADDRESS
        call("cuCtxDestroy_v2", second)
        assert make("cuCtxGetCurrent") == first
        assert result("cuCtxPushCurrent_v2", second) == DESTROYED
        assert not launch(line, 2, out) and words(out, 2) == [100, 102]
    with primary() as out:
        assert launch(line, 1, out) == INVALID_HANDLE


def test_a_thread_has_its_own_stack_and_a_stream_in_each_context() -> None:
    with primary():
        seen: list[int] = []
        thread = threading.Thread(target=lambda: seen.append(make("cuCtxGetCurrent")))
        thread.start()
        thread.join()
        assert seen == [0]
        own = ask("cuStreamGetId_ptsz", 0)
        second = make("cuCtxCreate_v2", 0, 0)
        assert ask("cuStreamGetId_ptsz", 0) != own
        call("cuCtxDestroy_v2", second)
        assert ask("cuStreamGetId_ptsz", 0) == own != ask("cuStreamGetId", 0)


def test_bad_images() -> None:
    with primary():
        module, log = byref(c_uint64()), create_string_buffer(200)
        values = (c_void_p * 2)(ctypes.addressof(log), len(log))
        assert result("cuModuleLoadDataEx", module, HEAD + b".entry k() { frob; }", 2,
                      (c_int * 2)(5, 6), values) == INVALID_PTX
        assert b":4:" in log.value and values[1] == len(log.value), log.value
        assert result("cuModuleLoadData", module, b"words") == INVALID_IMAGE
        assert result("cuModuleLoadData", module, Path("/bin/true").read_bytes()) == NO_BINARY
        with tempfile.NamedTemporaryFile() as file:
            file.write(Path("/bin/true").read_bytes()[:100])
            file.flush()
            assert result("cuModuleLoad", module, file.name.encode()) == INVALID_IMAGE


def test_a_body_that_a_newer_gpu_lacks_is_refused() -> None:
    empty = b".visible .entry line(.param .u16 unused, .param .u64 out) { ret; }"
    with primary() as out:
        for head, wanted in (HEAD, 0), (HEAD.replace(b"sm_75", b"sm_120"), NOT_SUPPORTED):
            function = c_uint64()
            error = result("cuModuleGetFunction", byref(function),
                           make("cuModuleLoadData", head + empty), b"line")
            assert (error or launch(function.value, 1, out)) == wanted


def test_a_linked_image_can_be_stored() -> None:
    with primary() as out:
        link, image, size = c_uint64(), c_void_p(), c_uint64()
        call("cuLinkCreate_v2", 0, None, None, byref(link))
        for unit in CALLER, CALLEE:
            call("cuLinkAddData_v2", link, 1, unit, len(unit), b"unit", 0, None, None)
        call("cuLinkComplete", link, byref(image), byref(size))
        stored = ctypes.string_at(image, size.value)
        call("cuLinkDestroy", link)
        assert not launch(kernel(stored), 0, out) and words(out, 1) == [42]


def test_compiled_images() -> None:
    built = Path("build/selftests/cuda")
    if not (built / "seed.cubin").exists():
        raise tap.Skip("nvcc is not installed")
    with primary():
        for name in "seed.cubin", "seed.fatbin":
            module = make("cuModuleLoad", bytes(built / name))
            assert make("cuModuleGetFunctionCount", module) > 0
            function = make("cuModuleEnumerateFunctions", 1, module)
            assert make("cuFuncGetAttribute", 5, function) == 75


def test_a_library_has_variables_in_each_context() -> None:
    library = make("cuLibraryLoadData", LINE, None, None, 0, None, None, 0)
    line = make("cuLibraryGetKernel", library, b"line")
    for value in 7, 8:
        with primary() as out:
            base = make("cuLibraryGetGlobal", None, library, b"base")
            assert words(base, 1) == [100]
            call("cuMemsetD32_v2", base, value, 1)
            assert not launch(line, 1, out) and words(out, 2) == [value, value + 1]
    assert result("cuLibraryGetKernel", byref(c_uint64()), library, b"base") == NOT_FOUND
    call("cuLibraryUnload", library)
    assert result("cuLibraryUnload", library) == INVALID_HANDLE


def test_fills_and_boxes() -> None:
    with primary() as out:
        call("cuMemsetD2D16_v2", out + 2, 8, 0x102, 2, 2)
        assert words(out, 4) == [0x1020000, 0x102, 0x1020000, 0x102]
        assert result("cuMemsetD32_v2", out + 2, 0, 1) == INVALID_VALUE
        call("cuStreamWriteValue32_v2", 0, out, 77, 0)
        assert words(out, 2) == [77, 0x102]
        host = (c_int * 6)(*range(6))
        side = "QQQQQQQ"
        call("cuMemcpy2D_v2", struct.pack(2 * side + "QQ", 4, 0, 1, ctypes.addressof(host), 0, 0,
                                          12, 0, 1, 2, 0, out, 0, 8, 8, 2))
        assert words(out + 8, 4) == [1, 2, 4, 5]


def test_virtual_memory() -> None:
    properties, access = struct.pack("iiii16x", 1, 0, 1, 0), struct.pack("iii", 1, 0, 3)
    with primary():
        base = make("cuMemAddressReserve", 4 * GRANULE, 0, 0, 0)
        first, second = (make("cuMemCreate", GRANULE, properties, 0) for _ in range(2))
        for at, memory in (0, first), (1, second), (3, second):
            call("cuMemMap", base + at * GRANULE, GRANULE, 0, memory, 0)
            call("cuMemSetAccess", base + at * GRANULE, GRANULE, access, 1)
        assert result("cuMemMap", base, GRANULE, 0, second, 0) == INVALID_VALUE
        call("cuMemRelease", second)
        assert not launch(kernel(), 1, base + GRANULE - 8)
        assert words(base + GRANULE - 8, 4) == [100, 101, 102, 103]
        assert words(base + 3 * GRANULE, 2) == [102, 103]
        assert result("cuMemsetD8_v2", base + GRANULE, 0, 2 * GRANULE + 1) == INVALID_VALUE
        call("cuMemUnmap", base, GRANULE)
        assert words(base + GRANULE, 1) == [102]
        call("cuMemMap", base + 2 * GRANULE, GRANULE, 0, first, 0)
        call("cuMemSetAccess", base + 2 * GRANULE, GRANULE, access, 1)
        assert words(base + 3 * GRANULE - 8, 4) == [100, 101, 102, 103]
        assert result("cuMemAddressFree", base, 4 * GRANULE) == INVALID_VALUE
        call("cuMemUnmap", base + GRANULE, 3 * GRANULE)
        call("cuMemRelease", first)
        assert not launch(kernel(), 1, base) and result("cuCtxSynchronize") == ILLEGAL_ADDRESS
        call("cuMemAddressFree", base, 4 * GRANULE)


def test_graphs() -> None:
    with primary() as out:
        stream, line = make("cuStreamCreate", 1), kernel()
        call("cuStreamBeginCapture_v2", stream, 0)
        call("cuMemsetD16Async", out, 0x101, 12, stream)
        assert not launch(line, 1, out, stream)
        graph = ask("cuStreamEndCapture", stream)
        executable = make("cuGraphInstantiateWithFlags", graph, 0)
        assert words(out, 6) == [0] * 6
        call("cuGraphLaunch", executable, stream)
        call("cuStreamSynchronize", stream)
        assert words(out, 6) == [100, 101, 102, 103, 0x1010101, 0x1010101]

        graph, host, args = make("cuGraphCreate", 0), (c_int * 2)(), arguments(9, out)
        node = make("cuGraphAddKernelNode_v2", graph, None, 0,
                    struct.pack("Q7IQQQQ", 0, 1, 1, 1, 2, 1, 1, 0, ctypes.addressof(args), 0,
                                line, 0))
        box = struct.pack("32xQ8xQ32x32xQQ40xQQQ", 2, out, 1, ctypes.addressof(host), 8, 1, 1)
        make("cuGraphAddMemcpyNode", graph, byref(c_uint64(node)), 1, box, make("cuCtxGetCurrent"))
        call("cuGraphLaunch", make("cuGraphInstantiateWithFlags", graph, 0), 0)
        call("cuCtxSynchronize")
        assert list(host) == [100, 109]


def test_a_graph_whose_module_is_unloaded() -> None:
    with primary() as out:
        stream, module = make("cuStreamCreate", 1), make("cuModuleLoadData", LINE)
        call("cuStreamBeginCapture_v2", stream, 0)
        assert not launch(make("cuModuleGetFunction", module, b"line"), 1, out, stream)
        graph = ask("cuStreamEndCapture", stream)
        make("cuGraphClone", graph)
        call("cuModuleUnload", module)
        assert result("cuGraphInstantiateWithFlags", byref(c_uint64()), graph, 0) == INVALID_HANDLE
        assert result("cuGraphClone", byref(c_uint64()), graph) == INVALID_HANDLE
        call("cuGraphDestroy", graph)


def test_green_contexts() -> None:
    with primary() as out:
        whole, parts, count = create_string_buffer(144), create_string_buffer(288), c_int(2)
        call("cuDeviceGetDevResource", 0, whole, 1)
        call("cuDevSmResourceSplitByCount", parts, byref(count), whole, None, 0, 10)
        assert count.value == 2 and struct.unpack_from("I", parts, 96) == (16,)
        where, used = kernel(name=b"where"), 0
        for part in range(2):
            description = make("cuDevResourceGenerateDesc", byref(parts, 144 * part), 1)
            green = make("cuGreenCtxCreate", description, 0, 1)
            call("cuCtxPushCurrent_v2", make("cuCtxFromGreenCtx", green))
            stream = make("cuGreenCtxStreamCreate", green, 1, 0) if part else 0
            assert ask("cuStreamGetGreenCtx", stream) == green
            assert not launch(where, 0, out, stream, blocks=600)
            event = make("cuEventCreate", 0)
            call("cuGreenCtxRecordEvent", green, event)
            call("cuEventSynchronize", event)
            call("cuStreamQuery", stream)
            call("cuGreenCtxDestroy", green)
            used += 16
            assert sum(words(out, 132)) == used


def test_a_green_null_stream_orders_blocking_streams() -> None:
    with primary() as out:
        whole, part = create_string_buffer(144), create_string_buffer(144)
        call("cuDeviceGetDevResource", 0, whole, 1)
        call("cuDevSmResourceSplitByCount", part, byref(c_int(1)), whole, None, 0, 8)
        green = make("cuGreenCtxCreate", make("cuDevResourceGenerateDesc", part, 1), 0, 1)
        call("cuCtxPushCurrent_v2", make("cuCtxFromGreenCtx", green))
        stream, big = make("cuStreamCreate", 0), make("cuMemAlloc_v2", 8 * GRANULE)
        call("cuMemsetD8Async", big, 0, 8 * GRANULE, stream)
        call("cuMemsetD32Async", out, 0, 132, stream)
        assert not launch(kernel(name=b"where"), 0, out, blocks=600)
        call("cuStreamSynchronize", stream)
        assert sum(words(out, 132)) == 8
        call("cuGreenCtxDestroy", green)


def test_a_textures_flags() -> None:
    integers, normalized, srgb, bytes_format, wrap, clamp = 1, 2, 0x10, 1, 0, 1

    def describe(flags: int, edge: int = clamp, linear: bool = False) -> tuple[bytes, bytes, None]:
        return (struct.pack("IQ128x", 0, array),
                struct.pack("5I84x", edge, edge, edge, linear, flags), None)

    def fetch(quarters: int, kind: str, *description: Any) -> Any:
        texture = make("cuTexObjectCreate", *description)
        call("cuMemcpyHtoD_v2", out, struct.pack("8xQ", texture), 16)
        assert not launch(kernel(FETCH), quarters, out)
        answer = struct.unpack(kind, struct.pack("i", *words(out, 1)))[0]
        call("cuTexObjectDestroy", texture)
        return answer

    with primary() as out:
        array = make("cuArrayCreate_v2", struct.pack("QQII", 4, 1, bytes_format, 1))
        call("cuMemcpyHtoA_v2", array, 0, bytes([0, 255, 20, 30]), 4)
        call("cuMemcpyAtoD_v2", out, array, 2, 2)
        assert words(out, 1)[0] % 65536 == 20 + 30 * 256
        assert fetch(4, "f", *describe(0)) == 1
        assert fetch(4, "i", *describe(integers)) == 255
        assert fetch(2, "i", *describe(integers | normalized)) == 20
        assert fetch(5, "i", *describe(integers | normalized)) == 30
        assert fetch(5, "i", *describe(integers | normalized, wrap)) == 255
        assert abs(fetch(4, "f", *describe(0, linear=True)) - 0.5) < 1e-4
        unused = byref(c_uint64())
        assert result("cuTexObjectCreate", unused, *describe(integers, linear=True)) == INVALID_VALUE
        assert result("cuTexObjectCreate", unused, *describe(srgb)) == NOT_SUPPORTED


def test_a_texture_may_read_pooled_memory_that_is_used_again() -> None:
    def create(start: int) -> int:
        linear, integers, words_format = 2, 1, 3
        return result("cuTexObjectCreate", byref(c_uint64()),
                      struct.pack("IQIIQ112x", linear, start, words_format, 1, 256),
                      struct.pack("5I84x", 0, 0, 0, 0, integers), None)

    with primary():
        call("cuMemFreeAsync", make("cuMemAllocAsync", 1024, 0), 0)
        start = make("cuMemAllocAsync", 768, 0)
        assert not create(start)
        assert create(start + 4) == INVALID_VALUE


def test_entry_points() -> None:
    def find(name: bytes, version: int, flags: int = 0) -> tuple[int | None, int]:
        function, status = c_void_p(), c_int()
        call("cuGetProcAddress_v2", name, byref(function), version, flags, byref(status))
        return function.value, status.value

    for name, version, flags, symbol in [(b"cuCtxCreate", 11040, 0, "cuCtxCreate_v3"),
                                         (b"cuCtxCreate", 13000, 2, "cuCtxCreate_v4"),
                                         (b"cuMemcpyHtoD", 12000, 0, "cuMemcpyHtoD_v2"),
                                         (b"cuMemcpyHtoD", 12000, 2, "cuMemcpyHtoD_v2_ptds")]:
        assert find(name, version, flags) == (ctypes.cast(cuda[symbol], c_void_p).value, 0), symbol
    assert find(b"cuMemAllocAsync", 10000) == (None, 2)
    assert find(b"cuMem", 13000) == find(b"cuMemAlloc_v2", 13000) == (None, 1)
    assert result("cuMulticastCreate") == NOT_SUPPORTED


def test_the_runtimes_share_the_primary_context() -> None:
    old, new = (ctypes.CDLL(f"libcudart.so.{version}") for version in (12, 13))
    out, stream = c_uint64(), c_uint64()
    assert not old.cudaMalloc(byref(out), 16) and not new.cudaStreamCreate(byref(stream))
    assert make("cuCtxGetCurrent") == make("cuDevicePrimaryCtxRetain", 0)
    call("cuDevicePrimaryCtxRelease_v2", 0)
    assert not launch(kernel(), 1, out.value, stream.value) and words(out.value, 2) == [100, 101]
    assert result("cuMemFree_v2", out.value + 4) == INVALID_VALUE and not new.cudaGetLastError()
    assert not new.cudaFree(out) and not old.cudaDeviceReset()
    assert result("cuMemAlloc_v2", byref(out), 4) == DESTROYED


tap.main()
