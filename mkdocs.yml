# The manual as a site, which tools/manual builds.
site_name: Spikevote
site_dir: build/manual
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]
extra_css: [manual.css]
hooks: [tools/manual_pages.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_options: { warnings: false }
            show_source: false
            show_bases: false
            separate_signature: true
            show_signature_annotations: true
            merge_init_into_class: true
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
not_in_nav: source/
nav:
  - Start:
      - Overview: index.md
      - install.md
      - first-simulation.md
      - A first study: tutorial.md
      - brian2.md
  - How to:
      - recipes.md
      - circuits.md
      - parts.md
      - testing.md
      - search.md
      - python.md
      - clusters.md
  - Gallery:
      - Networks that learn: gallery.md
      - Circuits: gallery-circuits.md
      - Searches: gallery-searches.md
  - Reference:
      - language.md
      - numerics.md
      - study-file.md
      - outputs.md
      - reference/commands.md
      - reference/library.md
      - reference/python.md
      - performance.md
  - The built-in model:
      - Equations: model.md
      - richmond2011.md
      - experiments.md
  - Developing:
      - architecture.md
      - extending.md
      - reductions.md
