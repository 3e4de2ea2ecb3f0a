# SPDX-License-Identifier: BSD-3-Clause

import json
from pathlib import Path

from spack.package import (
    Executable,
    SkipTest,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    join_path,
    license,
    run_after,
    variant,
    version,
    working_dir,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Tenon(CMakePackage, CudaPackage, ROCmPackage):
    """Finite-element assembly on Kokkos: from element matrices, or from a mesh and an
    integrand, to a CSR matrix on CPU threads or a GPU."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")
    test_requires_compiler = True

    version("main", branch="main")
    version("0.2.0", branch="main")

    variant("openmp", default=True, description="Run on the host's threads")
    variant("bounds_check", default=False, description="Check every view access in kernels")
    variant("superlu", default=True, description="Have a direct solver")
    variant("eigen", default=True, description="Have an eigensolver")
    variant("exodus", default=True, description="Read and write Exodus II files")
    variant("petsc", default=False, description="Build Tenon::petsc, for several ranks")
    variant("cli", default=True, description="Build the tenon command")
    variant("examples", default=False, description="Build the example drivers")
    variant("shared", default=True, description="Build shared libraries")

    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type=("build", "test"))
    depends_on("kokkos@4.6: cxxstd=20")
    depends_on("kokkos-kernels@4.6:")
    depends_on("eigen@3.4:", type="build", when="+eigen")
    depends_on("pugixml@1.13:")
    depends_on("zlib-api")
    depends_on("cli11@2.1:", type="build", when="+cli")
    depends_on("nlohmann-json@3.11:", type="build", when="+cli")
    depends_on("muparser@2.3.3:", when="+cli")

    depends_on("superlu@5.3:", when="+superlu")
    depends_on("metis@5:", when="+superlu")
    depends_on("blas", when="+superlu")

    depends_on("netcdf-c@4.6.2:", when="+exodus")

    depends_on("mpi", when="+petsc")
    depends_on("metis@5:", when="+petsc")
    depends_on("petsc@3.18: +mpi +double ~complex", when="+petsc")
    depends_on("pkgconfig", type="build", when="+petsc")
    depends_on("slepc", when="+petsc +examples")
    depends_on("petsc +mumps", when="+petsc +examples")

    # Tenon runs on Kokkos' default back end, so one that is off here must be off there too.
    # Kokkos Kernels has no variant for ROCm: it follows Kokkos.
    for backend in ("openmp", "cuda", "rocm"):
        depends_on(f"kokkos +{backend}", when=f"+{backend}")
        depends_on(f"kokkos ~{backend}", when=f"~{backend}")
    depends_on("kokkos +serial", when="~openmp")
    depends_on("kokkos +pic", when="+shared")
    depends_on("kokkos +shared", when="+shared +cuda")
    depends_on("kokkos-kernels +openmp", when="+openmp")
    depends_on("kokkos-kernels +cuda", when="+cuda")
    # If this held only for g++, Spack would avoid it by giving Tenon alone another compiler.
    depends_on("kokkos +wrapper", when="+cuda")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
        depends_on(f"kokkos-kernels cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for target in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={target}", when=f"+rocm amdgpu_target={target}")

    conflicts("+cuda", when="cuda_arch=none", msg="name the GPU, as in +cuda cuda_arch=90")
    conflicts("+cuda", when="+rocm", msg="a Kokkos has one kind of GPU")
    for backend in ("sycl", "threads", "hpx", "openmptarget"):
        conflicts(f"^kokkos +{backend}", msg=f"Tenon does not run on Kokkos' {backend} back end")
    conflicts("%gcc@:11", msg="Tenon needs g++ 12 or later")

    def compiler_args(self) -> list[str]:
        """A GPU's code needs the compiler that Kokkos was built with."""
        if self.spec.satisfies("+rocm"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        if self.spec["kokkos"].satisfies("+wrapper"):
            return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx)]
        return []

    def cmake_args(self) -> list[str]:
        return [
            *self.compiler_args(),
            self.define("TENON_BUILD_TESTS", False),
            self.define("TENON_BUILD_BENCHMARKS", False),
            self.define_from_variant("TENON_BUILD_CLI", "cli"),
            self.define_from_variant("TENON_BUILD_EXAMPLES", "examples"),
            self.define(
                "TENON_BOUNDS_CHECK", "ON" if self.spec.satisfies("+bounds_check") else "AUTO"
            ),
            self.define_from_variant("TENON_WITH_EIGEN", "eigen"),
            self.define_from_variant("TENON_WITH_SUPERLU", "superlu"),
            self.define_from_variant("TENON_WITH_EXODUS", "exodus"),
            self.define_from_variant("TENON_WITH_PETSC", "petsc"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
        ]

    @run_after("install")
    def keep_test_sources(self) -> None:
        cache_extra_test_sources(self, ["tests/packaging/installed", "examples"])

    def test_find_package(self) -> None:
        """Build programs against the installed library, and run them"""
        sources = self.test_suite.current_test_cache_dir
        cmake = self.spec["cmake"].command
        with working_dir("find_package", create=True):
            # Spack puts only the dependencies on CMake's path.
            cmake(
                join_path(sources, "tests/packaging/installed"),
                self.define("Tenon_ROOT", self.prefix),
                *self.compiler_args(),
            )
            cmake("--build", ".")
            ctest = Executable(self.spec["cmake"].prefix.bin.ctest)
            ctest("--output-on-failure", "--no-tests=error")

    def test_command(self) -> None:
        """Solve on the installed bracket with the tenon command"""
        if self.spec.satisfies("~cli"):
            raise SkipTest("the command is not installed")
        mesh = join_path(self.prefix.share, "tenon/meshes/bracket.msh")
        load = ["--young", "210e9", "--fix", "fixed", "--traction", "load=0,0,-1e6", "--json"]
        report = Executable(self.prefix.bin.tenon)("solve", "elasticity", mesh, *load, output=str)
        energy = json.loads(report)["energy"]
        assert abs(energy / 0.0334038353565 - 1) < 1e-7, f"the energy is {energy}"
