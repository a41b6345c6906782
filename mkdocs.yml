site_name: jhu-robust
# The built pages then also open from the disk. Their search needs a server.
use_directory_urls: false
exclude_docs: |
  generate/
  example.en
theme: {name: mkdocs, highlightjs: false}
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
nav:
  - Start: index.md
  - Install: install.md
  - Guides:
      - guides/shared-task.md
      - guides/robust-model.md
      - guides/own-data.md
      - guides/search.md
      - guides/compare.md
      - guides/papers.md
      - guides/gpus-and-slurm.md
  - Reference:
      - reference/commands.md
      - reference/keys.md
      - reference/python.md
      - Experiments: [recipes.md, runs.md, search.md, studies.md]
      - Data: [formats.md, data.md, filtering.md, demo-corpus.md]
      - Models: [text.md, japanese.md, robust.md, terms.md, training.md, pretrained.md, existing-models.md, engines.md]
      - Output: [scoring.md, submissions.md]
      - Programming: [python.md, extending.md, guarantees.md, architecture.md]
  - Results: results.md
