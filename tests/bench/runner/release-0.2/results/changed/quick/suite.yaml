name: changed
dataset:
  use: npz
  path: bars.npz
seeds: 2
train:
  epochs: 3
  lr: 0.03
  batch_size: 16
models:
  normed: net.py:normed
conditions:
  dimmed:
    use: net.py:dim
    levels:
    - 0.5
    - 0.7
    - 0.9
    measure:
    - net.py:dropout_spread
