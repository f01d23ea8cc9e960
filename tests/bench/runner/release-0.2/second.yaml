dataset: {use: npz, path: bars.npz}
seeds: 2
train: {epochs: 3, lr: 0.02, batch_size: 16}
models:
  capsnet: {use: capsnet, size: tiny, decoder: false}
  cnn: {use: cnn, size: tiny}
  net: {use: "net.py:linear", grid: {width: [2, 4]}}
  theirs: {use: "net.py:linear", weights: theirs.safetensors}
regimes:
  plain: {augment: [{use: shift, level: 1}]}
  normalised: {models: [net], augment: [{use: normalize}]}
conditions:
  clean: {measure: [{use: "net.py:best", power: 2}]}
  noisy: {use: noise, levels: [0.5]}
  attacked: {use: fgsm, levels: [0.1]}
  by-site: {by: site}
claims:
  noise: {model: capsnet, beats: [cnn, net], also: theirs, under: noisy}
  attack: {model: cnn, beats: net, under: attacked}
rank: [{under: noisy}]
