site_name: upliftstudy
site_description: Checkable claims about uplift (CATE) models
theme: {name: readthedocs, highlightjs: false}
validation: {anchors: warn, omitted_files: warn}
nav:
  - Start: index.md
  - Tutorials:
      - tutorials/preregister.md
      - tutorials/paper.md
      - tutorials/audit.md
      - tutorials/hillstrom.md
      - tutorials/observational.md
      - tutorials/own-data.md
  - Reference:
      - specs.md
      - Units: units.md
      - assumptions.md
      - comparisons.md
      - tables.md
      - metrics.md
      - features.md
      - compare.md
      - allocate.md
      - registration.md
      - reports.md
      - studies.md
      - python.md
  - Statistics:
      - statistics.md
      - comparison-methods.md
      - error-rates.md
      - selection.md
  - Evidence:
      - replication.md
      - performance.md
      - limits.md
