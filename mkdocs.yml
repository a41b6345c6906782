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
      - guides/own-data.md
      - guides/search.md
      - guides/robust-model.md
      - guides/language-model.md
      - guides/terms.md
      - guides/compare.md
      - guides/papers.md
      - guides/gpus-and-slurm.md
  - Reference:
      - reference/commands.md
      - reference/keys.md
      - reference/python.md
      - Experiments: [recipes.md, runs.md, scoring.md]
      - Data: [formats.md, data.md, filtering.md]
      - Models: [text.md, robust.md, training.md, pretrained.md, engines.md]
      - Programming: [python.md, guarantees.md, architecture.md]
  - Results: results.md
