# `make docs` builds the manual into build/site.
site_name: tatagen
site_dir: build/site
use_directory_urls: false
exclude_docs: "*.py"
hooks: [docs/api_reference.py]
theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from another site.
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
markdown_extensions: [tables, fenced_code, toc]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/lint]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
            show_signature_annotations: true
            docstring_options: {warn_missing_types: false}
nav:
  - index.md
  - Tutorials: [tutorials/spreadsheet.md, tutorials/own_data.md, tutorials/paper.md]
  - Describe and check: [describe.md, documents.md, check.md, tables.md, records.md]
  - Train and decode: [data.md, training.md, decoding.md, blueprints.md, cell_blueprints.md, constraints.md, large_models.md]
  - Judge: [scoring.md, ratings.md, stata.md, study.md, report.md]
  - Scale up: [hardware.md, seqio.md, t5x.md, launching.md]
  - Reference:
      - metrics.md
      - models.md
      - languages.md
      - grammars.md
      - wind.md
      - formats.md
      - differences.md
      - architecture.md
      - api.md
  - Measurements: [results.md, performance.md]
