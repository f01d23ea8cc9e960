name: robustness
