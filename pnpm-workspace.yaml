packages:
  - packages/*
  - e2e
  - examples
  - bench

# The root's development tools. Were they in its package.json, an install from a git URL would have npm fetch them
# for every platform, in silence, before scripts/prepare.mjs can say that it is building.
packageExtensions:
  context-guardian-workspace:
    dependencies:
      "@arethetypeswrong/cli": ^0.18.2
      "@biomejs/biome": 2.6.11
      "@changesets/cli": 2.31.1
      "@types/node": ^20.19.0
      dependency-cruiser: ^17.4.3
      fast-check: 4.11.1
      publint: ^0.3.12
      tsup: 8.5.1
      tsx: ^4.20.0
      typescript: 6.0.3
      vitest: 4.1.12

# No install script has to run: each of these ships its binary in a platform package, or works without one.
allowBuilds:
  "@anthropic-ai/claude-code": false
  "@github/keytar": false
  esbuild: false
  msgpackr-extract: false
  node-pty: false

# npm may have filled node_modules first, as it does when installing from a git URL.
confirmModulesPurge: false
