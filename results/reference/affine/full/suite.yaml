name: affine
dataset: {use: mnist, canvas: 40}
conditions:
  clean: {}
  affine: {use: affine, angle: 20, scale: 0.2, each_axis: true, shear: 11.3, shift: free, called: 
      affine images}
  centred: {use: affine, angle: 20, scale: 0.2, each_axis: true, shear: 11.3, shift: 0, about: The 
      same without the shift}
seeds: 3
train:
  epochs: 6
  batch_size: 64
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
  stop_at: 0.985
  workers: 1
models:
  capsnet:
    size: compact
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
    train: {lr: 0.01}
  uniform:
    size: compact
    use: capsnet
    routing: {use: uniform}
    called: the CapsNet with uniform routing
    about: The same capsules with uniform routing
    train: {lr: 0.03}
  cnn:
    size: compact
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
    train: {lr: 0.003}
  cnn-global:
    size: compact
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
    train: {lr: 0.01}
  shared-uniform:
    size: compact
    use: capsnet
    routing: {use: uniform}
    shared: true
    kernel: 9
    about: One set of matrices and no routing
    train: {lr: 0.03}
  cnn-large-kernel:
    size: compact
    use: cnn-global
    design: large-kernel
    called: the CNN with large kernels
    about: Two large convolutions and global average pooling
    train: {lr: 0.003}
first_seed: 100
about: Trained on digits that are only moved, which model is the most robust to affine 
  transformations, at equal clean accuracy? The published figures are on affNIST. Ours are on a set 
  that is generated to be like it.
published:
- {label: 'CapsNet, on affNIST', value: 0.79, under: affine, source: 'Sabour, Frosst and Hinton 2017'}
- {label: 'CNN with max pooling, on affNIST', value: 0.66, under: affine, source: 'Sabour, Frosst and
    Hinton 2017'}
- {label: 'Uniform routing, on affNIST', value: 0.818, under: affine, source: 'Gu, Tresp and Hu 2021'}
- {label: 'One shared matrix and no routing, on affNIST', value: 0.932, under: affine, source: 'Gu, Tresp
    and Hu 2021'}
- {label: 'Two 9×9 convolutions with global pooling, on affNIST', value: 0.941, under: affine, 
    source: 'Gu, Tresp and Hu 2021'}
regimes:
  placed:
    augment:
    - {use: shift, level: 6}
  transformed:
    models: [cnn]
    augment:
    - {use: affine, angle: 20, scale: 0.2, each_axis: true, shear: 11.3, shift: free}
    called: trained on affine images
claims:
  affine:
    under: affine
    margin: 0.01
    limit: The test set is generated from affNIST's ranges, as recalled. It is not affNIST.
    says: At equal clean accuracy, capsules are more robust than CNNs to affine transformations.
    model: capsnet
    beats: [cnn, cnn-global, cnn-large-kernel]
    also: [uniform, shared-uniform]
    checks:
    - {model: cnn@transformed, min: 0.8}
    - {model: capsnet, minus: cnn, under: clean, min: -2%, max: 2%}
    - {model: capsnet, minus: cnn-global, under: clean, min: -2%, max: 2%}
    - {model: capsnet, minus: cnn-large-kernel, under: clean, min: -2%, max: 2%}
  affine-pooled:
    under: affine
    margin: 0.01
    limit: The test set is generated from affNIST's ranges, as recalled. It is not affNIST.
    says: They are more robust than the paper's kind of CNN, with max pooling and a dense head.
    model: capsnet
    beats: cnn
    checks:
    - {model: cnn@transformed, min: 0.8}
    - {model: capsnet, minus: cnn, under: clean, min: -2%, max: 2%}
    setting: "Digits: against the paper's kind"
