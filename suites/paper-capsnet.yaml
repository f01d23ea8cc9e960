name: paper-capsnet
about: The paper's own CapsNet, at its real size, beside the published error rates.
dataset: {use: mnist-5k}
seeds: 1
train: {epochs: 3, batch_size: 128, lr: 0.002}
resources: {cpus: 2}

models:
  capsnet: {use: capsnet, size: paper}

regimes:
  plain:
    augment: [{use: shift, level: 2}]

conditions:
  clean: {measure: [couplings]}
  rotated: {use: rotate, levels: [15, 30, 45, 60, 90, 135, 180], called: rotated images}
  swapped: {use: part-swap, levels: [1, 2, 3], called: images with swapped parts}

published:
  - {label: The paper, value: 0.9975, source: "Sabour, Frosst and Hinton 2017"}
  - {label: Re-implementations at best, value: 0.9966, source: Their READMEs}
  - {label: Re-implementations at worst, value: 0.9959, source: Their READMEs}

profiles:
  smoke:
    dataset: {train_size: 1000, validation: 200, test_size: 250}
    seeds: 2
    train: {epochs: 2, batch_size: 64, lr: 0.01}
    resources: {cpus: 1}
    models:
      capsnet: {size: tiny}
  # For `bench tune --seeds 1`: where should we follow the authors' code, and not their paper?
  options:
    dataset: {use: mnist, train_size: 32000}
    train: {epochs: 1}
    resources: {cpus: 1}
    models:
      "*": {use: capsnet, size: paper, grid: {train.lr: [0.004]}}
      authors-start: &start {initialisation: authors, routing: {use: dynamic, bias: true}}
      authors-decoder: &decoder {reconstruction: 0.01}
      authors: {<<: [*start, *decoder]}
  full:
    dataset: {use: mnist}
    first_seed: 100
    # The best of five learning rates on validation data, at 4 epochs. None of the `options` did better.
    train: {epochs: 36, lr: 0.004}
  paper:
    dataset: {use: mnist}
    seeds: 3  # as in the paper
    first_seed: 100
    train: {epochs: 100, lr: 0.001, precision: bf16}
