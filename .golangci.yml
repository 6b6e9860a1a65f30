version: "2"
run:
  build-tags: [hadoop, compat, tutorial, flaws, long, upstream]
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, misspell, nilerr, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
      dot-import-whitelist: [github.com/headroom/headroom/capacity]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
