name: paper-capsnet
dataset: {use: mnist}
conditions:
  clean:
    measure:
    - {use: couplings}
  rotated:
    use: rotate
    levels: [15, 30, 45, 60, 90, 135, 180]
    called: rotated images
  swapped:
    use: part-swap
    levels: [1, 2, 3]
    called: images with swapped parts
about: The paper's own CapsNet, at its real size, beside the published error rates.
seeds: 1
train:
  epochs: 36
  batch_size: 128
  lr: 0.004
  weight_decay: 0.0
  optimizer:
    use: adamw
    betas: [0.9, 0.999]
    eps: 1e-08
  schedule: {use: one-cycle}
  clip: null
  precision: fp32
  fraction: 1.0
  validate_on: clean
  stop_at: null
  workers: 1
resources: {cpus: 1}
published:
- {label: The paper, value: 0.9975, source: 'Sabour, Frosst and Hinton 2017'}
- {label: Re-implementations at best, value: 0.9966, source: Their READMEs}
- {label: Re-implementations at worst, value: 0.9959, source: Their READMEs}
models:
  capsnet: {use: capsnet, size: paper}
regimes:
  plain:
    augment:
    - {use: shift, level: 2}
first_seed: 100
