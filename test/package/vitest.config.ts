import { defineConfig } from 'vitest/config'

export default defineConfig({
  // An install from Git first installs every development dependency, to build.
  test: {
    include: ['test/package/*.test.ts'],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    globalSetup: 'test/package/pack.ts',
    maxWorkers: 3,
  },
})
