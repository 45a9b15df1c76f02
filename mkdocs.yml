# `make manual` builds the manual into build/manual. Its pages open from the disk, with no network.
site_name: Aerorig
site_description: Measures and verifies post-quantum DTLS over aeronautical radio links
site_dir: build/manual
strict: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  icon:
    logo: material/airplane
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - search.highlight
    - toc.follow

plugins:
  - search
  - offline

extra:
  polyfills:
    - theme/iframe-worker.js

extra_css:
  - theme/style.css

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # GitHub's rule, so that a link works there too.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Tasks:
      - tasks/install.md
      - tasks/handshakes.md
      - tasks/suites.md
      - tasks/own-stack.md
      - tasks/evidence.md
      - tasks/certification.md
      - tasks/campaigns.md
      - tasks/airspace.md
      - tasks/analyse.md
      - tasks/tls.md
      - tasks/bridge.md
      - tasks/python.md
      - tasks/lab.md
      - tasks/boards.md
      - tasks/porting.md
      - tasks/modem-files.md
      - tasks/extending.md
  - Reference:
      - reference/commands.md
      - reference/keywords.md
      - reference/settings.md
      - reference/api.md
      - reference/glossary.md
      - reference/hardware.md
      - reference/benches.md
      - reference/links.md
      - reference/profiles.md
      - reference/algorithms.md
      - reference/policy.md
      - reference/scenarios.md
      - reference/verdicts.md
      - reference/fields.md
      - reference/bundles.md
      - reference/shipped-suites.md
      - reference/conformance.md
      - reference/kit.md
      - reference/kit-protocol.md
      - reference/wolfssl.md
      - reference/radios.md
      - reference/virtual-radios.md
  - Design:
      - design/architecture.md
      - design/clocks.md
      - design/vhf.md
      - design/hf.md
      - design/agent.md
      - design/partition.md
      - design/development.md
  - Results:
      - results/budgets.md
      - results/shortcuts.md
      - results/capacity.md
      - results/networks.md
      - results/stacks.md
      - results/real-networks.md
      - results/hamel2023.md
      - results/studies.md
      - results/receivers.md
      - results/speed.md
