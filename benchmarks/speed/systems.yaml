# The real-data systems, and an ensemble of four like them, which train for only a few minutes each.
extends: ../fr-en-tatoeba.yaml
systems:
  brief: &brief
    harden: false
    train: [general, news2008, news2009, news2010, news2011, news2012, news2013]
    validate_on: [general-valid]
    training: &muon {preset: muon-minutes, decay_updates: 700, checkpoint_every: 350}
  brief-2: {<<: *brief, training: {<<: *muon, learning_rate: 0.006}}
  brief-adapted:
    continue_from: brief
    train: [noisy-plain, noisy-plain-2]
    validate_on: [noisy-valid]
    training: {preset: cpu-continued, max_checkpoints: 3}
    average: 3
  brief-adapted-2:
    continue_from: brief-2
    train: [noisy-plain, noisy-plain-2, noisy-plain, noisy-plain-2, news2012]
    validate_on: [noisy-valid]
    training: {preset: cpu-continued, learning_rate: 0.0005, max_checkpoints: 3}
    average: 3
  four: {ensemble: [brief, brief-2, brief-adapted, brief-adapted-2]}
