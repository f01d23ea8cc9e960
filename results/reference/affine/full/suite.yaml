name: affine
dataset:
  use: mnist
  canvas: 40
seeds: 3
train:
  epochs: 6
  batch_size: 64
  stop_at: 0.985
models:
  capsnet:
    size: compact
    train:
      lr: 0.01
    use: capsnet
    called: the CapsNet
    about: Capsules with dynamic routing
  uniform:
    size: compact
    train:
      lr: 0.03
    use: capsnet
    routing: uniform
    called: the CapsNet without routing
    about: The same capsules with equal couplings
  cnn:
    size: compact
    train:
      lr: 0.003
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
  cnn-global:
    size: compact
    train:
      lr: 0.01
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
  shared-uniform:
    size: compact
    train:
      lr: 0.03
    use: capsnet
    routing: uniform
    shared: true
    kernel: 9
    about: One set of matrices and no routing
  cnn-large-kernel:
    size: compact
    train:
      lr: 0.003
    use: cnn-global
    design: large-kernel
    called: the CNN with large kernels
    about: Two large convolutions and global average pooling
claims:
  affine:
    under: affine
    margin: 0.01
    limit: The test set is generated from affNIST's ranges, as recalled. It is not affNIST.
    says: At equal clean accuracy, capsules cope better with affine digits than CNNs.
    model: capsnet
    beats:
    - cnn
    - cnn-global
    - cnn-large-kernel
    also:
    - uniform
    - shared-uniform
  affine-pooled:
    under: affine
    margin: 0.01
    limit: The test set is generated from affNIST's ranges, as recalled. It is not affNIST.
    says: They cope better than the paper's kind of CNN, with max pooling and a dense head.
    model: capsnet
    beats: cnn
    setting: "Digits: against the paper's kind"
about: Trained on digits that are only moved, who copes with affine ones, at equal clean accuracy? 
  The published figures are on affNIST. Ours are on a set that is generated to be like it.
regimes:
  placed:
    augment:
    - use: shift
      level: 6
conditions:
  affine:
    use: affine
    angle: 20
    scale: 0.2
    each_axis: true
    shear: 11.3
    shift: free
    called: affine images
  centred:
    use: affine
    angle: 20
    scale: 0.2
    each_axis: true
    shear: 11.3
    shift: 0
    about: The same without the shift
published:
- label: CapsNet, on affNIST
  value: 0.79
  under: affine
  source: Sabour, Frosst and Hinton 2017
- label: CNN with max pooling, on affNIST
  value: 0.66
  under: affine
  source: Sabour, Frosst and Hinton 2017
- label: Uniform routing, on affNIST
  value: 0.818
  under: affine
  source: Gu, Tresp and Hu 2021
- label: One shared matrix and no routing, on affNIST
  value: 0.932
  under: affine
  source: Gu, Tresp and Hu 2021
- label: Two 9×9 convolutions with global pooling, on affNIST
  value: 0.941
  under: affine
  source: Gu, Tresp and Hu 2021
first_seed: 100
