import { defineConfig } from 'vitest/config'

/** Random histories, floods, outages and the largest tables of attacks. `npm run test:long` runs these, and CI runs both sets. */
const LONG = [
  'test/simulation/{simulation,loop,safeguards}.test.ts',
  'test/simulation/base/base.test.ts',
  'test/e2e/base/{interference,outsiders}.test.ts',
  'test/e2e/trust/{authority,bot-trust}.test.ts',
  'test/e2e/review-loop.test.ts',
  'test/e2e/operation/{broken-calls,floods,merging,pestering,recovery,retries,shortcuts,strain}.test.ts',
  'test/e2e/scale/*.test.ts',
  'test/jobs/jobs.test.ts',
  'test/night/night.test.ts',
  'test/core/trust/unnamed.property.test.ts',
]

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'long' ? LONG : ['test/**/*.test.ts'],
    exclude: ['test/browser/**', 'test/package/**', ...(mode === 'quick' ? LONG : [])],
    // The simulated GitHub makes much short-lived garbage.
    execArgv: ['--max-semi-space-size=64'],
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
}))
