version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    staticcheck:
      dot-import-whitelist:
        - github.com/crawl/crawl/internal/testweb
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
