name: scale
about: Do the capsules' differences grow with size and with training, up to the paper's own network?
dataset: {use: mnist-5k}
seeds: 3
train: {batch_size: 128, lr: 0.003, precision: tf32}

models:
  capsnet-tiny: {use: capsnet, size: tiny, called: the tiny CapsNet}
  uniform-tiny: {use: capsnet, size: tiny, routing: uniform, called: the same with uniform routing}
  cnn-tiny: {use: cnn, size: tiny, called: the tiny CNN}
  capsnet-compact: {use: capsnet, size: compact, called: the compact CapsNet}
  uniform-compact: {use: capsnet, size: compact, routing: uniform, called: the same with uniform routing}
  cnn-compact: {use: cnn, size: compact, called: the compact CNN}
  capsnet-paper: {use: capsnet, size: paper, called: the paper-size CapsNet}
  uniform-paper: {use: capsnet, size: paper, routing: uniform, called: the same with uniform routing}
  cnn-paper: {use: cnn, size: paper, called: the paper-size CNN}

regimes:
  long: {augment: &plain [{use: shift, level: 2}], train: {epochs: 3}}
  short: {augment: *plain, train: {epochs: 1}, called: trained for one epoch}
  # The positive controls.
  rotated: {models: [cnn-compact], augment: [{use: rotate, level: 60}], train: {epochs: 3}, called: trained with rotations}
  swapped: {models: [cnn-compact], augment: [{use: part-swap}], train: {epochs: 3}, called: trained with swaps}

conditions:
  rotated: {use: rotate, levels: [30, 60], called: rotated images}
  swapped: {use: part-swap, called: images with swapped parts}

# Claims that say the same are drawn as one trend. The margins are those of `robustness` and `routing`.
anchors:
  - &column The paper's size
  - &spatial-relations
    says: Capsules notice better than a CNN when parts are swapped.
    <<: {under: swapped, metric: swap_auroc, margin: 0.01}
    checks: [{model: cnn-compact@swapped, min: 0.75}]
    limit: &one The only rival is the CNN with a dense head.
  - &rotation
    says: Capsules are more robust than a CNN to rotations.
    <<: {under: rotated, margin: 0.01, limit: *one}
    checks: [{model: cnn-compact@rotated, min: 0.6}]
  - &routing
    says: Routing is more accurate than uniform routing.
    margin: 0.001
    limit: There are no shuffled couplings here, so a lead would not show that agreement is its cause.

claims:
  spatial-relations: {<<: *spatial-relations, model: capsnet-paper, beats: cnn-paper, setting: *column}
  spatial-relations-paper-short: {<<: *spatial-relations, model: capsnet-paper@short, beats: cnn-paper@short}
  spatial-relations-compact: {<<: *spatial-relations, model: capsnet-compact, beats: cnn-compact}
  spatial-relations-compact-short: {<<: *spatial-relations, model: capsnet-compact@short, beats: cnn-compact@short}
  spatial-relations-tiny: {<<: *spatial-relations, model: capsnet-tiny, beats: cnn-tiny}
  spatial-relations-tiny-short: {<<: *spatial-relations, model: capsnet-tiny@short, beats: cnn-tiny@short}
  rotation: {<<: *rotation, model: capsnet-paper, beats: cnn-paper, setting: *column}
  rotation-paper-short: {<<: *rotation, model: capsnet-paper@short, beats: cnn-paper@short}
  rotation-compact: {<<: *rotation, model: capsnet-compact, beats: cnn-compact}
  rotation-compact-short: {<<: *rotation, model: capsnet-compact@short, beats: cnn-compact@short}
  rotation-tiny: {<<: *rotation, model: capsnet-tiny, beats: cnn-tiny}
  rotation-tiny-short: {<<: *rotation, model: capsnet-tiny@short, beats: cnn-tiny@short}
  routing: {<<: *routing, model: capsnet-paper, beats: uniform-paper, setting: *column}
  routing-paper-short: {<<: *routing, model: capsnet-paper@short, beats: uniform-paper@short}
  routing-compact: {<<: *routing, model: capsnet-compact, beats: uniform-compact}
  routing-compact-short: {<<: *routing, model: capsnet-compact@short, beats: uniform-compact@short}
  routing-tiny: {<<: *routing, model: capsnet-tiny, beats: uniform-tiny}
  routing-tiny-short: {<<: *routing, model: capsnet-tiny@short, beats: uniform-tiny@short}

profiles:
  smoke:
    dataset: {train_size: 256, validation: 100, test_size: 100}
    seeds: 2
    regimes: {long: {train: {epochs: 2}}}
  full:
    dataset: {use: mnist, test_size: 5000}
    first_seed: 100
    train: {batch_size: 64}
    regimes:  # 860 steps and 86
      long: {train: {epochs: 1}}
      short: {dataset: {train_size: 5500}, called: trained for a tenth of the steps}
  paper:
    dataset: {use: mnist}
    seeds: 10
    regimes: {long: {train: {epochs: 50}}}
