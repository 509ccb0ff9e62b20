# sdp checks its own commits, with the sdp that is installed from this checkout.
repos:
  - repo: local
    hooks:
      - id: sdp
        name: sdp
        entry: sdp check --hook --
        language: system
        stages: [pre-commit]
        require_serial: true
        verbose: true
