"""Every processor's tiles, on whichever processor is at hand."""

import itertools

import numba
import pytest
import torch

from bench_models.kernels.cpu.launch import address
from bench_models.kernels.cpu.processor import Processor
from bench_models.kernels.cpu.product import TILES, product_with
from bench_models.kernels.cpu.simd import table


@pytest.mark.slow
@pytest.mark.parametrize(("lanes", "registers"), TILES)
def test_every_tile_gives_the_product_and_writes_nowhere_else(lanes, registers):
    product = product_with(lanes, TILES[lanes, registers])

    @numba.njit
    def multiply(c, a, rows, b, m, n, k, add):
        product((c, n + 3), (a, table(rows, 0), 1), (b, n), m, n, k, add, 64)

    torch.manual_seed(0)
    for m, n, k, add in itertools.product(range(1, 19), range(8, 73, 8), (1, 35), (False, True)):
        # Small whole numbers, whose sums are exact.
        a, b, c = (torch.randint(9, shape).float() for shape in [(m, k), (k, n), (m + 1, n + 3)])
        order, expected = torch.randperm(m), c.clone()
        expected[:m, :n] = a[order] @ b + add * c[:m, :n]
        rows = order * k
        multiply(*map(address, (c, a, rows, b)), m, n, k, add)
        assert torch.equal(c, expected), (m, n, k, add)


@pytest.mark.parametrize(("lanes", "registers"), TILES)
def test_every_tile_hides_the_latency_and_fits_the_registers(lanes, registers):
    for width, heights in TILES[lanes, registers].items():
        across = -(-width // lanes)
        assert min(heights) * across >= 8
        assert max(heights) * across + across + 1 <= registers


@pytest.mark.parametrize(
    ("triple", "features", "kind"),
    [
        ("x86_64-linux", "+avx,+avx2,+avx512f", (16, 32)),
        ("x86_64-linux", "+avx,+avx2,-avx512f", (8, 16)),
        ("x86_64-linux", "", (4, 16)),
        ("arm64-apple-darwin", "", (4, 32)),
    ],
)
def test_a_processor_is_known_by_its_features(triple, features, kind):
    found = Processor.of(triple, "any", features)
    assert (found.lanes, found.registers) == kind
    assert kind in TILES
