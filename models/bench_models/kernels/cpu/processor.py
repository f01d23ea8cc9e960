"""The processor that Numba compiles for: this one, unless NUMBA_CPU_NAME says otherwise."""

from dataclasses import dataclass

from numba.core.registry import cpu_target


@dataclass(frozen=True)
class Processor:
    name: str
    features: str
    lanes: int  # floats in a vector register
    registers: int

    @staticmethod
    def of(triple: str, name: str, features: str) -> "Processor":
        has = features.split(",")
        if triple.startswith(("aarch64", "arm64")):
            return Processor(name, features, 4, 32)
        if "+avx512f" in has:
            return Processor(name, features, 16, 32)
        return Processor(name, features, 8 if "+avx" in has else 4, 16)


PROCESSOR = Processor.of(*cpu_target.target_context.codegen().magic_tuple())
