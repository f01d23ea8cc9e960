name: first
dataset:
  use: npz
  path: bars.npz
seeds: 2
train:
  epochs: 4
  lr: 0.02
  batch_size: 16
models:
  capsnet:
    use: capsnet
    size: tiny
    decoder: false
    routing:
      use: dynamic
      iterations: 2
  mean:
    use: capsnet
    size: tiny
    decoder: false
    routing:
      use: net.py:Mean
      gain: 2
  cnn:
    use: cnn
    size: tiny
  net:
    use: net.py:Net
regimes:
  plain:
    augment:
    - use: shift
      level: 1
  dimmed:
    models:
    - cnn
    augment:
    - use: net.py:dim
      level: 0.5
conditions:
  noisy:
    use: noise
    levels:
    - 0.5
claims:
  noise:
    model: capsnet
    beats:
    - cnn
    - net
    under: noisy
