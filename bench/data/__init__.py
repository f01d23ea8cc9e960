"""Datasets and perturbations."""
