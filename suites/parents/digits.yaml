# What the shipped suites have in common: the digits, four matched models, and the profiles.
# A learning rate that `bench tune --write` chose, in the file beside a suite, takes the place of one here.
dataset: {use: mnist-5k, canvas: 40}
seeds: 5
train: {epochs: 6, batch_size: 64}

models:
  "*": {size: compact, train: {lr: 0.01}}
  capsnet: {use: capsnet, called: the CapsNet, about: Capsules with dynamic routing}
  uniform:
    use: capsnet
    routing: uniform
    called: the CapsNet with uniform routing
    about: The same capsules with uniform routing
  cnn: {use: cnn, called: the CNN, about: A CNN with max pooling and a dense head}
  cnn-global: {use: cnn-global, called: the globally pooled CNN, about: A CNN that pools over the whole image}

profiles:
  smoke:
    dataset: {train_size: 1000, validation: 200, test_size: 250}
    seeds: 2
    train: {epochs: 2}
    models: {"*": {size: tiny, train: {lr: 0.01}}}
  full:
    dataset: {use: mnist}
    first_seed: 100
    train: {epochs: 3}
  paper:
    dataset: {use: mnist}
    seeds: 10
    train: {epochs: 30, batch_size: 128, precision: bf16}
    models: {"*": {size: paper, train: {lr: 0.001}}}
