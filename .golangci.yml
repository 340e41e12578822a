version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      ignore-rules: [rela] # ELF's name for a relocation with an addend
    depguard:
      # The layers of docs/architecture.md. Each rule names a folder, and the folders that may not import
      # it: the others of its layer, and all below.
      rules:
        images:
          files: ["${base-path}/internal/{text,rocm,fsutil}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/images}]
        rocm:
          files: ["${base-path}/{images,internal/{text,fsutil}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/rocm}]
        fsutil:
          files: ["${base-path}/{images,internal/{text,rocm}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/fsutil}]
        results:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,agent}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/results}]
        agent:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/agent}]
        config:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,detect,source}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/config}]
        detect:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,config,source}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/detect}]
        source:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,config,detect}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/source}]
        plan:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,config,detect,source,diagnose,check}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/plan}]
        diagnose:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,check}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/diagnose}]
        check:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,diagnose}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/check}]
        judge:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,diagnose,check,crash,runner}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/judge}]
        crash:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,diagnose,check,judge,runner}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/crash}]
        runner:
          files: ["${base-path}/{images,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,diagnose,check,judge,crash}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/runner}]
        matrix:
          files: ["${base-path}/{images,reports,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,diagnose,check,judge,crash,runner,output}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/matrix}]
        reports:
          files: ["${base-path}/{images,matrix,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,diagnose,check,judge,crash,runner,output}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/reports}]
        output:
          files: ["${base-path}/{images,matrix,reports,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,diagnose,check,judge,crash,runner}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/output}]
        app:
          files: ["${base-path}/{images,matrix,reports,internal/{text,rocm,fsutil,results,agent,config,detect,source,plan,diagnose,check,judge,crash,runner,output}}/**", "!$test"]
          deny: [{pkg: github.com/gfxmatrix/gfxmatrix/internal/app}]
        # The agent is built on users' machines from its own folder alone.
        agent-stands-alone:
          files: ["${base-path}/internal/agent/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/gfxmatrix/gfxmatrix/internal/agent]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - goimports
