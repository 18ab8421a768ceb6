site_name: upliftstudy
site_description: Checkable claims about uplift (CATE) models
theme: {name: readthedocs, highlightjs: false}
validation: {anchors: warn, omitted_files: warn}
nav:
  - Start: index.md
  - terms.md
  - Tutorials:
      - tutorials/preregister.md
      - tutorials/paper.md
      - tutorials/audit.md
      - tutorials/hillstrom.md
      - tutorials/gate.md
      - tutorials/observational.md
      - tutorials/own-data.md
  - Claims:
      - specs.md
      - units.md
      - assumptions.md
      - comparisons.md
      - power.md
      - registration.md
      - reports.md
      - packs.md
  - Data:
      - tables.md
      - reshaping.md
      - documents.md
      - files.md
      - features.md
      - studies.md
  - Holdouts:
      - compare.md
      - allocate.md
      - decisions.md
      - holdout-claims.md
      - metrics.md
  - python.md
  - limits.md
  - Methods:
      - statistics.md
      - comparison-methods.md
      - holdout-methods.md
      - error-rates.md
  - Evidence:
      - why-qini-fails.md
      - replication.md
      - selection.md
      - performance.md
