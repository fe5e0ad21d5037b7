import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/browser/**', 'test/package/**'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxConcurrency: 12,
    // The end-to-end files mostly wait for the clock, so more run at once than there are cores.
    maxWorkers: 3,
    // Loading Miniflare and GitHub's schemas takes seconds, so files in one worker share their modules.
    isolate: false,
    // Outside production, `graphql` checks every type comparison for a second copy of itself.
    env: { NODE_ENV: 'production' },
  },
})
