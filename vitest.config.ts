import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/browser/**', 'test/package/**'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxConcurrency: 20,
  },
})
