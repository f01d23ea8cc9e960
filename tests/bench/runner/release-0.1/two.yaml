dataset: {use: npz, path: bars.npz}
seeds: 2
train: {epochs: 8, lr: 0.01, batch_size: 16}
models:
  cnn: {use: cnn, size: tiny}
regimes:
  real: {}
  black: {dataset: {path: black.npz}}
