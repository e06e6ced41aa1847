"""The least that a user's runtime does with the targets opencl and cuda."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p


class Launch(ctypes.Structure):
    _fields_ = (("kernel", c_char_p), ("groups", c_size_t), ("size", c_size_t * 2))


def plan_type(most_launches):
    class Plan(ctypes.Structure):
        _fields_ = (
            ("count", c_int),
            ("launches", Launch * most_launches),
            ("scratch_bytes", c_size_t),
        )

    return Plan


def succeeds(status):
    assert status == 0, f"the runtime gave {status}"


def address(array):
    return c_void_p(array.ctypes.data)


class OpenCL:
    name = "opencl"

    def __init__(self, folder, module):
        self.host, self.cl = ctypes.CDLL(folder / "opencl.so"), ctypes.CDLL("libOpenCL.so.1")
        platform, device, any_type = c_void_p(), c_void_p(), c_uint64(0xFFFFFFFF)
        succeeds(self.cl.clGetPlatformIDs(1, byref(platform), None))
        succeeds(self.cl.clGetDeviceIDs(platform, any_type, 1, byref(device), None))
        self.context = self.create("Context", None, 1, byref(device), None, None)
        self.queue = self.create("CommandQueue", self.context, device, c_uint64(0))
        source = c_char_p((folder / f"{module}.cl").read_bytes())
        self.program = self.create("ProgramWithSource", self.context, 1, byref(source), None)
        if self.cl.clBuildProgram(self.program, 0, None, b"-cl-std=CL1.2", None, None) != 0:
            log, which = ctypes.create_string_buffer(1 << 20), 0x1183
            self.cl.clGetProgramBuildInfo(self.program, device, which, c_size_t(1 << 20), log, None)
            raise AssertionError(log.value.decode()[:2000])

    def create(self, what, *arguments):
        function, status = getattr(self.cl, "clCreate" + what), c_int()
        function.restype = c_void_p
        made = c_void_p(function(*arguments, byref(status)))
        succeeds(status.value)
        return made

    def upload(self, array):
        copied = c_uint64(0x21)
        return self.create("Buffer", self.context, copied, c_size_t(array.nbytes), address(array))

    def take_back(self, buffer, array):
        place = (c_size_t(0), c_size_t(array.nbytes), address(array))
        succeeds(self.cl.clEnqueueReadBuffer(self.queue, buffer, 1, *place, 0, None, None))
        succeeds(self.cl.clReleaseMemObject(buffer))

    def run(self, _name, plan, arguments):
        for launch in plan.launches[: plan.count]:
            if launch.groups == 0:
                continue
            kernel = self.create("Kernel", self.program, launch.kernel)
            for index, each in enumerate(arguments):
                size = c_size_t(ctypes.sizeof(each))
                succeeds(self.cl.clSetKernelArg(kernel, index, size, byref(each)))
            items = (c_size_t * 2)(launch.groups * launch.size[0], launch.size[1])
            sizes = (2, None, items, launch.size)
            succeeds(self.cl.clEnqueueNDRangeKernel(self.queue, kernel, *sizes, 0, None, None))
            succeeds(self.cl.clReleaseKernel(kernel))


class Cuda:
    """cuda.so is linked with the shared CUDA runtime, and so has its functions too."""

    name = "cuda"

    def __init__(self, folder, _module):
        self.host = ctypes.CDLL(folder / "cuda.so")

    def upload(self, array):
        buffer, to_device = c_void_p(), 1
        succeeds(self.host.cudaMalloc(byref(buffer), c_int64(array.nbytes)))
        succeeds(self.host.cudaMemcpy(buffer, address(array), c_int64(array.nbytes), to_device))
        return buffer

    def take_back(self, buffer, array):
        to_host = 2
        succeeds(self.host.cudaMemcpy(address(array), buffer, c_int64(array.nbytes), to_host))
        succeeds(self.host.cudaFree(buffer))

    def run(self, name, _plan, arguments):
        succeeds(getattr(self.host, name + "_cuda")(*arguments, None))
