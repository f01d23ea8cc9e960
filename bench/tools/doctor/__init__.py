"""Does this machine compute the built-ins right, and how fast?"""
