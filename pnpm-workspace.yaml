packages:
  - packages/*
  - e2e
  - examples
  - bench

# No install script has to run: each of these ships its binary in a platform package, or works without one.
allowBuilds:
  "@anthropic-ai/claude-code": false
  "@github/keytar": false
  esbuild: false
  msgpackr-extract: false
  node-pty: false

# npm may have filled node_modules first, as it does when installing from a git URL.
confirmModulesPurge: false
