# The same six settings as `jhu`, around the small model, with the rates that suit Muon.
text:
  size: [3000, 6000]
training:
  learning_rate: [0.006, 0.009, 0.012]
model:
  heads: [4, 8]
  layers: [2, 3]
  feed_forward: [256, 512]
  size: [96, 128]
