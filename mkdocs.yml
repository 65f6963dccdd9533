site_name: pricevane
site_description: Early warning for food prices
use_directory_urls: false  # so that the pages also open from a folder
exclude_docs: |
  *.py
  __pycache__/

theme:
  name: material
  font: false  # nothing is fetched from the web
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

plugins:
  - search
  - mkdocstrings

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # the same anchors as GitHub's

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start: index.md
  - Tasks:
      - guide-analyst.md
      - guide-statistics.md
      - guide-python.md
  - Reference:
      - reference/commands.md
      - Prices in:
          - reference/price-files.md
          - reference/price-columns.md
          - reference/price-cells.md
          - reference/layouts.md
          - reference/cleaning.md
      - Forecasts:
          - reference/forecasting.md
          - reference/paths.md
          - reference/backtesting.md
          - reference/tuning.md
          - reference/news-features.md
      - Markets:
          - reference/alerts.md
          - reference/changes-and-baskets.md
          - reference/report.md
      - Posts and news:
          - reference/quotes.md
          - reference/nowcast.md
          - reference/volume.md
          - reference/news.md
          - reference/inflation.md
      - Running it for a team:
          - reference/monitor.md
          - reference/sources.md
          - reference/store.md
          - reference/notifications.md
          - reference/cluster.md
  - The project:
      - project/benchmarks.md
      - project/methods.md
      - project/architecture.md
