version: "2"
linters:
  default: standard
  enable: [errorlint, forbidigo, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|os\.Std(out|err)\.Write.*)$
          msg: print through output.go, which escapes what a terminal would obey
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^cmd/skillstate/
      - linters: [forbidigo]
        path: (output|_test)\.go$
      - linters: [errcheck]
        source: fmt\.Fprint(f|ln)?\(std(out|err),
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/skillstate/skillstate]
