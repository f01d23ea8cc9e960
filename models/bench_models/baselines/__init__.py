"""The networks without capsules that the CapsNet is compared with, one to a file."""
