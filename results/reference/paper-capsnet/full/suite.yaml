name: paper-capsnet
about: The paper's own CapsNet, at its real size, beside the published error rates.
dataset:
  use: mnist
seeds: 1
train:
  epochs: 8
  batch_size: 128
  lr: 0.004
resources:
  cpus: 2
models:
  capsnet:
    use: capsnet
    size: paper
    tuned: true
regimes:
  plain:
    augment:
    - use: shift
      level: 2
published:
- label: The paper
  value: 0.9975
  source: Sabour, Frosst and Hinton 2017
- label: Re-implementations at best
  value: 0.9966
  source: Their READMEs
- label: Re-implementations at worst
  value: 0.9959
  source: Their READMEs
