version: "2"
run:
  build-tags: [invariants]
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      # avo's instructions read as assembly only without a prefix.
      - source: '\. "github.com/mmcloughlin/avo/'
        linters: [revive]
formatters:
  enable: [gofmt]
