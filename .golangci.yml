version: "2"

run:
  build-tags: [e2e, install, slurm]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - lll
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    errcheck:
      # Writes to a terminal or a buffer.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    lll:
      line-length: 120
      tab-width: 1
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disable-stuttering-check]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: unreachable-code
    staticcheck:
      # Graph code reads like the mathematics.
      dot-import-whitelist: [github.com/gomlx/gomlx/core/graph]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
