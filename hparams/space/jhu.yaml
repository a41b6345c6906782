# Post and Duh 2019, sections 3.1 and 3.2: 216 settings. The paper's embedding size of 518 is 512 in its tables.
text:
  size: [10000, 30000, 50000]
training:
  learning_rate: [0.0003, 0.0006, 0.001]
model:
  heads: [8, 16]
  layers: [2, 4]
  feed_forward: [1024, 2048]
  size: [256, 512, 1024]
