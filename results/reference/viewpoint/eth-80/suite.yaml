name: viewpoint
dataset: {use: eth-80, group: object}
conditions:
  clean: {}
  front:
    where:
      azimuth: {from: 300, to: 40}
    called: familiar azimuths
  round:
    where:
      azimuth: {from: 60, to: 280}
    called: new azimuths
  low:
    where:
      elevation: {to: 20}
    called: familiar elevations
  high:
    where:
      elevation: {from: 22}
    called: new elevations
  azimuth: {by: azimuth}
  elevation: {by: elevation}
about: Trained on some views of solid objects, who names new objects from new views, at equal 
  accuracy on the familiar ones? The published figures are on smallNORB.
seeds: 10
train:
  epochs: 20
  batch_size: 32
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
  stop_at: 0.8
  workers: 1
published:
- {label: 'Matrix capsules, new azimuths of smallNORB', value: 0.865, under: round, source: 'Hinton, Sabour
    and Frosst 2018'}
- {label: 'CNN, new azimuths of smallNORB', value: 0.8, under: round, source: 'Hinton, Sabour and Frosst
    2018'}
- {label: 'Matrix capsules, new elevations of smallNORB', value: 0.877, under: high, source: 'Hinton,
    Sabour and Frosst 2018'}
- {label: 'CNN, new elevations of smallNORB', value: 0.822, under: high, source: 'Hinton, Sabour and Frosst
    2018'}
- {label: 'Dynamic routing, new azimuths of smallNORB', value: 0.7967, under: round, source: 'Hahn, Pyeon
    and Kim 2019'}
- {label: 'EM routing, new azimuths of smallNORB', value: 0.7984, under: round, source: 'Hahn, Pyeon and
    Kim 2019'}
- {label: 'Self-routing, new azimuths of smallNORB', value: 0.8014, under: round, source: 'Hahn, Pyeon
    and Kim 2019'}
- {label: 'CNN, new azimuths of smallNORB', value: 0.7824, under: round, source: 'Hahn, Pyeon and Kim
    2019'}
models:
  matrix:
    size: compact
    use: matrix-capsules
    called: the matrix network
    about: Matrix capsules with EM routing
    train: {lr: 0.09}
  equal:
    size: compact
    use: matrix-capsules
    routing: {use: em, iterations: 1}
    called: the same with uniform routing
    about: One M-step, so that every coupling stays equal
    train: {lr: 0.09}
  cnn:
    size: compact
    parameters: 19572
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
    train: {lr: 0.03}
  cnn-global:
    size: compact
    parameters: 19572
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
    train: {lr: 0.09}
  cnn-wide:
    size: compact
    match: {model: matrix, by: flops}
    use: cnn
    called: the wide CNN
    about: The CNN with the FLOPs of the matrix network
    train: {lr: 0.01}
  cnn-global-wide:
    size: compact
    match: {model: matrix, by: flops}
    use: cnn-global
    called: the wide globally pooled CNN
    about: The globally pooled CNN with the FLOPs of the matrix network
    train: {lr: 0.01}
regimes:
  front:
    where:
      azimuth: {from: 300, to: 40}
    augment:
    - {use: shift, level: 2}
    - {use: normalize}
    called: trained on views from the front
  low:
    where:
      elevation: {to: 20}
    augment:
    - {use: shift, level: 2}
    - {use: normalize}
    called: trained on low views
claims:
  viewpoint:
    margin: 0.01
    setting: ETH-80
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    model: matrix
    beats: [cnn, cnn-global, cnn-wide, cnn-global-wide]
    also: equal
    says: At equal accuracy on familiar views, matrix capsules are more robust than CNNs to new 
      azimuths.
    under: round
    checks:
    - {model: matrix, under: front, min: -5%, max: 5%, minus: cnn}
    - {model: matrix, under: front, min: -5%, max: 5%, minus: cnn-global}
    - {model: matrix, under: front, min: -5%, max: 5%, minus: cnn-wide}
    - {model: matrix, under: front, min: -5%, max: 5%, minus: cnn-global-wide}
  viewpoint-elevation:
    margin: 0.01
    setting: 'ETH-80: elevations'
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    model: matrix@low
    beats: [cnn@low, cnn-global@low, cnn-wide@low, cnn-global-wide@low]
    also: equal@low
    says: They are more robust to new elevations.
    under: high
    checks:
    - {model: matrix@low, under: low, min: -5%, max: 5%, minus: cnn@low}
    - {model: matrix@low, under: low, min: -5%, max: 5%, minus: cnn-global@low}
    - {model: matrix@low, under: low, min: -5%, max: 5%, minus: cnn-wide@low}
    - {model: matrix@low, under: low, min: -5%, max: 5%, minus: cnn-global-wide@low}
  familiar-azimuths:
    margin: 0.01
    setting: ETH-80
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    model: matrix
    beats: [cnn, cnn-global, cnn-wide, cnn-global-wide]
    also: equal
    says: They are already ahead on familiar azimuths.
    under: front
  familiar-elevations:
    margin: 0.01
    setting: ETH-80
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    model: matrix@low
    beats: [cnn@low, cnn-global@low, cnn-wide@low, cnn-global-wide@low]
    also: equal@low
    says: They are already ahead on familiar elevations.
    under: low
  routing-viewpoint:
    margin: 0.01
    setting: ETH-80
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    says: On new azimuths, EM routing does better than uniform routing.
    model: matrix
    beats: equal
    under: round
    checks:
    - {model: matrix, under: front, min: -5%, max: 5%, minus: equal}
first_seed: 100
