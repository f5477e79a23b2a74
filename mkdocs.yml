site_name: Prunus
site_description: Game search and constraint solving in ordinary Python
use_directory_urls: false # so that the pages also open as files
hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/
not_in_nav: /examples/
extra_css: [style.css]
watch: [src]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # the site fetches nothing from elsewhere
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: deep purple }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: deep purple }

markdown_extensions:
  - def_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The same anchors as in plain Markdown.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: google
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            show_symbol_type_heading: true

nav:
  - Start:
      - index.md
      - installing.md
      - tutorials/game.md
      - tutorials/roster.md
      - CHANGELOG.md
  - Games:
      - games/rules.md
      - games/compiling.md
      - games/checking.md
      - games/searching.md
      - games/algorithms.md
      - games/hidden-information.md
      - games/learning.md
      - games/matches.md
      - games/command.md
      - games/records.md
      - games/bundled-games.md
      - games/textbook.md
  - Constraints:
      - constraints/modelling.md
      - constraints/solving.md
      - constraints/scheduling.md
      - constraints/routing.md
      - constraints/command.md
      - constraints/files.md
      - constraints/timetables.md
      - constraints/minizinc-and-xcsp3.md
      - constraints/from-cp-sat.md
      - constraints/cpmpy.md
      - constraints/python-constraint.md
      - constraints/textbook.md
  - Workbench: workbench.md
  - Clusters: clusters.md
  - Reference:
      - reference/index.md
      - reference/games.md
      - reference/bundled-games.md
      - reference/records-and-matches.md
      - reference/adapters.md
      - reference/csp.md
      - reference/problems.md
      - reference/textbook.md
      - reference/command.md
  - Internals:
      - internals/architecture.md
      - internals/games.md
      - internals/compiler.md
      - internals/solver.md
      - internals/local-search.md
      - benchmarks.md
      - CONTRIBUTING.md
