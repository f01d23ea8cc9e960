name: toy
dataset:
  use: npz
  path: bars.npz
  validation: 15
seeds: 2
train:
  epochs: 3
  batch_size: 16
  lr: 0.03
models:
  a:
    use: models.py:Net
    name: a
  b:
    use: models.py:Net
    name: b
    dropout: 0
regimes:
  plain:
    augment:
    - use: noise
      level: 0.1
conditions:
  noisy:
    use: noise
    levels:
    - 0.5
    - 1
claims:
  noise:
    model: a
    beats: b
    under: noisy
