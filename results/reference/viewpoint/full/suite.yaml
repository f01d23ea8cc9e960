name: viewpoint
about: Trained on some views of solid objects, who names new objects from new views, at equal 
  accuracy on the familiar ones? The published figures are on smallNORB.
dataset:
  use: toys
  instances: 32
  group: object
  test_size: 6480
seeds: 5
train:
  epochs: 4
  batch_size: 32
  stop_at: 0.93
models:
  matrix:
    size: compact
    train:
      lr: 0.03
    use: matrix-capsules
    called: the matrix network
    about: Matrix capsules with EM routing
  equal:
    size: compact
    train:
      lr: 0.03
      epochs: 12
    use: matrix-capsules
    routing:
      use: em
      iterations: 1
    called: the same with equal couplings
    about: One M-step, so that every coupling stays equal
  cnn:
    size: compact
    parameters: 17582
    train:
      lr: 0.00333
    use: cnn
    called: the CNN
    about: A CNN with max pooling and a dense head
  cnn-global:
    size: compact
    parameters: 17582
    train:
      lr: 0.01
    use: cnn-global
    called: the globally pooled CNN
    about: A CNN that pools over the whole image
regimes:
  front:
    where:
      azimuth:
        from: 300
        to: 40
    augment:
    - use: shift
      level: 2
    - use: normalize
    called: trained on views from the front
  low:
    where:
      elevation:
        to: 40
    augment:
    - use: shift
      level: 2
    - use: normalize
    called: trained on low views
conditions:
  front:
    where:
      azimuth:
        from: 300
        to: 40
    called: familiar azimuths
  round:
    where:
      azimuth:
        from: 60
        to: 280
    called: new azimuths
  low:
    where:
      elevation:
        to: 40
    called: familiar elevations
  high:
    where:
      elevation:
        from: 45
    called: new elevations
  azimuth:
    by: azimuth
  elevation:
    by: elevation
claims:
  viewpoint:
    margin: 0.01
    setting: Solids
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    model: matrix
    beats:
    - cnn
    - cnn-global
    also: equal
    says: At equal accuracy on familiar views, matrix capsules cope better than CNNs with new 
      azimuths.
    under: round
  viewpoint-elevation:
    margin: 0.01
    setting: 'Solids: elevations'
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    model: matrix@low
    beats:
    - cnn@low
    - cnn-global@low
    also: equal@low
    says: They cope better with new elevations.
    under: high
  familiar-azimuths:
    margin: 0.01
    setting: Solids
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    model: matrix
    beats:
    - cnn
    - cnn-global
    also: equal
    says: They are already ahead on familiar azimuths.
    under: front
  familiar-elevations:
    margin: 0.01
    setting: Solids
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    model: matrix@low
    beats:
    - cnn@low
    - cnn-global@low
    also: equal@low
    says: They are already ahead on familiar elevations.
    under: low
  routing-viewpoint:
    margin: 0.01
    setting: Solids
    limit: The models are stopped alike on a few validation objects, which leaves them a little 
      apart on the test objects.
    says: On new azimuths, EM routing does better than equal couplings.
    model: matrix
    beats: equal
    under: round
  equivariance-viewpoint:
    margin: 0.01
    setting: Solids
    limit: The probes are linear, and are fitted and tested on familiar elevations.
    says: The azimuth can be read better from a class capsule than from as many numbers of a CNN.
    model:
      model: matrix@low
      layer: capsule
    beats:
    - model: cnn@low
      layer: top
    - model: cnn-global@low
      layer: top
    under: low
    metric: probe_r2_azimuth
published:
- label: Matrix capsules, new azimuths of smallNORB
  value: 0.865
  under: round
  source: Hinton, Sabour and Frosst 2018
- label: CNN, new azimuths of smallNORB
  value: 0.8
  under: round
  source: Hinton, Sabour and Frosst 2018
- label: Matrix capsules, new elevations of smallNORB
  value: 0.877
  under: high
  source: Hinton, Sabour and Frosst 2018
- label: CNN, new elevations of smallNORB
  value: 0.822
  under: high
  source: Hinton, Sabour and Frosst 2018
- label: Dynamic routing, new azimuths of smallNORB
  value: 0.7967
  under: round
  source: Hahn, Pyeon and Kim 2019
- label: EM routing, new azimuths of smallNORB
  value: 0.7984
  under: round
  source: Hahn, Pyeon and Kim 2019
- label: Self-routing, new azimuths of smallNORB
  value: 0.8014
  under: round
  source: Hahn, Pyeon and Kim 2019
- label: CNN, new azimuths of smallNORB
  value: 0.7824
  under: round
  source: Hahn, Pyeon and Kim 2019
first_seed: 100
