# The same six settings, around the small model.
text:
  size: [2000, 4000]
training:
  learning_rate: [0.002, 0.003, 0.005]
model:
  heads: [2, 4]
  layers: [1, 2]
  feed_forward: [256, 512]
  size: [96, 128]
