site_name: gftmocap
site_description: Graph-spectral analysis of human movement
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions:
  - tables
  - pymdownx.superfences
  - pymdownx.snippets:
      check_paths: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            extensions: [docs/exports.py]
            heading_level: 3
            merge_init_into_class: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
exclude_docs: "*.py"
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - Tutorials:
      - tutorials/compare-gaits.md
      - tutorials/one-person.md
      - tutorials/graphs-or-pca.md
      - tutorials/exercises.md
      - tutorials/phone-video.md
  - Data:
      - formats.md
      - manifests.md
      - cleaning.md
      - repair.md
      - view.md
  - Methods:
      - spectra.md
      - comparison.md
      - gait.md
      - angles.md
      - norm.md
      - study.md
      - matching.md
      - recognition.md
      - quality.md
  - Validation:
      - validation/formats.md
      - validation/repair.md
      - validation/invariance.md
      - validation/spectra.md
      - validation/gait.md
      - validation/angles.md
      - validation/clinic.md
      - validation/study.md
      - validation/recognition.md
      - validation/quality.md
      - performance.md
  - Reference:
      - commands.md
      - api.md
      - architecture.md
      - credit.md
