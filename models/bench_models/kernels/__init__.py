"""The one entry point to the tuned kernels: Numba on a CPU, and Triton on a GPU.

A layer asks `can_use_kernel`, checks its shapes against the sizes below, and then either applies a
kernel or runs the plain PyTorch beside it. Tests hold the two paths equal. A kernel is compiled
when it is first used, and Triton is imported only then.
"""

from bench_models.kernels.cpu.attend import kernel_sizes
from bench_models.kernels.cpu.dense import DenseLayer, multiply
from bench_models.kernels.cpu.direct import DirectConv
from bench_models.kernels.cpu.dynamic import DynamicRouting
from bench_models.kernels.cpu.gaussians import FitGaussians
from bench_models.kernels.cpu.launch import first_entries, whole_vectors
from bench_models.kernels.cpu.matrices import MatrixSums
from bench_models.kernels.cpu.matrix_tiles import POSE, SIDE
from bench_models.kernels.cpu.pooled import ConvMax
from bench_models.kernels.cpu.processor import PROCESSOR
from bench_models.kernels.cpu.simd import LANES, SHORT
from bench_models.kernels.cpu.squash import Squash
from bench_models.kernels.cpu.sums import TunedSums
from bench_models.kernels.cpu.tiles import BLOCK
from bench_models.kernels.cpu.toom_cook import SMALLEST_TILE, TERMS
from bench_models.kernels.cpu.window_softmax import WindowSoftmax
from bench_models.kernels.cpu.winograd import WinogradConv
from bench_models.kernels.cuda import SWITCH, switched_on
from bench_models.kernels.cuda.dynamic import TritonRouting, suits_triton
from bench_models.kernels.eligible import can_use_kernel, obstacle, plain_path, skippable
from bench_models.kernels.notes import listening, note

__all__ = [
    "BLOCK",
    "LANES",
    "POSE",
    "PROCESSOR",
    "SHORT",
    "SIDE",
    "SMALLEST_TILE",
    "SWITCH",
    "TERMS",
    "ConvMax",
    "DenseLayer",
    "DirectConv",
    "DynamicRouting",
    "FitGaussians",
    "MatrixSums",
    "Squash",
    "TritonRouting",
    "TunedSums",
    "WindowSoftmax",
    "WinogradConv",
    "can_use_kernel",
    "first_entries",
    "kernel_sizes",
    "listening",
    "multiply",
    "note",
    "obstacle",
    "plain_path",
    "skippable",
    "suits_triton",
    "switched_on",
    "whole_vectors",
]
