repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and the import contracts
        entry: bash .ci/lint
        language: system
        types: [python]
        pass_filenames: false
