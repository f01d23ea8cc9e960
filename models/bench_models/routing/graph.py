"""The graph pooling of Gu 2021, "Interpretable graph capsule networks" (arXiv 2012.01674).

Departures: a node's features are its vote for the parent in question, where Gu has one transformed
capsule for all parents. Neighbours are weighed by a Gaussian about one grid cell wide; with the
width in the author's code the adjacency matrix underflows to the identity. Children with no grid
form one graph with no edges.
"""

import torch
from torch import Tensor, nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.matmul import matmul
from bench_models.layers.squash import squash
from bench_models.votes import Votes


def adjacency(rows: int, columns: int, sigma: float) -> Tensor:
    """Build the normalised adjacency matrix [N, N] of a grid, from a Gaussian of the distance."""
    cells = torch.arange(rows * columns)
    row, column = cells // columns, cells % columns
    squared = (row[:, None] - row).square() + (column[:, None] - column).square()
    edges = torch.exp(-squared / (2 * sigma**2))
    scale = edges.sum(1).rsqrt()
    return scale[:, None] * edges * scale


class Graph(nn.Module):
    """Each parent pools a spatial graph of the children by attention (Gu 2021).

    Each type of child is one head. Attention is a softmax over positions, so a child's couplings do
    not sum to 1; they are scaled to do so on average. `sigma` is in grid cells.
    """

    adjacency: Tensor  # [N, N] for the N nodes of one head

    def __init__(self, shape: RoutingShape, *, sigma: float = 1.0) -> None:
        super().__init__()
        if sigma <= 0:
            raise ValueError(f"sigma must be above 0, not {sigma}")
        rows, columns = shape.grid
        matrix = (
            adjacency(rows, columns, sigma) if rows * columns > 1 else torch.eye(shape.children)
        )
        self.register_buffer("adjacency", matrix, persistent=False)
        self.vote_scale = shape.vote_scale
        self.query = nn.Parameter(torch.randn(shape.parents, shape.parent_dim))

    def forward(self, votes: Votes) -> Routed:
        batch, nodes, parents = votes.children.shape[0], len(self.adjacency), len(self.query)
        scores = votes.agreement(self.query / self.vote_scale)  # X W: [B, I, J]
        logits = matmul(self.adjacency, scores.reshape(batch, nodes, -1))  # AXW: [B, N, heads × J]
        attention = logits.softmax(dim=1, dtype=scores.dtype)
        couplings = (attention * (nodes / parents)).reshape(scores.shape)
        poses = squash(votes.weighted_sum(couplings))
        return Routed(poses, poses.norm(dim=-1), couplings)
