import { expect, test } from 'vitest'
import { at, check, decided, gate } from '../builders.ts'

const run = (results) => Object.entries(results).map(([name, result]) => check(name, result))
const suite = (conclusion, name = 'Web') => ({
  id: 2,
  workflow: { id: 2, name, event: 'pull_request' },
  status: conclusion ? 'completed' : 'queued',
  conclusion,
  createdAt: at(1),
})
const ci = (settings, results, more = {}) =>
  gate('ci', { policy: { ci: settings }, required: [], checks: run(results), suites: [], ...more })
const [OK, BAD] = ['success', 'failure']

test.each([
  [{ required: ['test (*)'] }, { 'test (a)': OK, 'test (b)': OK, lint: BAD }, 'ci-passed'],
  [{ required: ['test (*)'] }, { 'test (a)': OK, 'test (b)': BAD }, 'ci-failed'],
  [{ required: ['test (*)'] }, { 'test (a)': OK, 'test (b)': null }, 'ci-pending'],
  [{ required: ['test (*)'] }, { lint: OK }, 'ci-pending'],
  [{ required: ['Test*'] }, { test: OK }, 'ci-pending'],
  [{ required: ['lint *.ts'] }, { 'lint *.ts': OK }, 'ci-passed'],
  [{ required: ['lint *.ts'] }, { 'lint *.ts': BAD }, 'ci-failed'],
  [{ required: ['*'] }, { clearhead: OK }, 'ci-pending'],
  [{ required: ['build'], if_present: ['web-*'] }, { build: OK }, 'ci-passed'],
  [{ required: ['build'], if_present: ['web-*'] }, { build: OK, 'web-a': BAD }, 'ci-failed'],
  [{ required: ['build'], if_present: ['web-*'] }, { build: OK, 'web-a': null }, 'ci-pending'],
  [{ if_present: ['web-*'] }, { 'web-a': OK, lint: BAD }, 'ci-failed'],
  [{ if_present: ['web-*'] }, {}, 'ci-none'],
  [{ ignore: ['cov/*'] }, { build: OK, 'cov/a': BAD, 'cov/b': null }, 'ci-passed'],
  [{ ignore: ['cov/*'] }, { 'cov/a': OK }, 'ci-none'],
  [{ required: ['cov/a'], ignore: ['cov/*'] }, { 'cov/a': BAD }, 'ci-failed'],
  [{ required: ['a'], if_present: ['*'], ignore: ['cov/*'] }, { a: OK, 'cov/a': BAD }, 'ci-passed'],
  [{ required: ['a'] }, { a: 'neutral' }, 'ci-passed'],
  [{ required: ['a'], neutral_passes: false }, { a: 'neutral' }, 'ci-neutral'],
  [{ required: ['a'], neutral_passes: false }, { a: OK, b: 'neutral' }, 'ci-passed'],
])('under %j, %j gives %s', (settings, results, code) => {
  expect(ci(settings, results).code).toBe(code)
})

test.each([
  [{ required: ['a'] }, [suite(null)], 'ci-passed'],
  [{ required: ['a*'] }, [suite(null)], 'workflow-unfinished'],
  [{ required: ['a*'] }, [suite('action_required')], 'workflow-unapproved'],
  [{ required: ['a*'] }, [suite('startup_failure')], 'workflow-failed'],
  [{ required: ['a*'] }, [suite(OK)], 'ci-passed'],
  [{ required: ['a*'] }, null, 'workflows-unlisted'],
  [{ required: ['a'], if_present: ['web'] }, [suite(null)], 'workflow-unfinished'],
  [{ ignore: ['Nightly'] }, [suite(null)], 'workflow-unfinished'],
  [{ ignore: ['Nightly'] }, [suite(null, 'Nightly')], 'ci-passed'],
])('a job may be yet to come: %j with %j gives %s', (settings, suites, code) => {
  expect(ci(settings, { a: OK }, { suites }).code).toBe(code)
})

test('a name that GitHub requires is no pattern', () => {
  const required = [{ name: 'test*', app: null }]
  expect(ci({}, { tests: OK }, { required }).code).toBe('ci-pending')
})

test.each([
  [{ e2e: OK, lint: OK }, 1000, 'ci-passed'],
  [{ e2e: OK, lint: BAD }, 1000, 'ci-failed'],
  [{ lint: OK }, 1000, 'ci-pending'],
  [{ e2e: OK }, 30, 'ci-registering'],
])("a scope's checks only add: %j at %i s gives %s", (results, now, code) => {
  const policy = { scopes: [{ require: { checks: ['e2e'] } }] }
  expect(gate('ci', { policy, required: [], checks: run(results), now }).code).toBe(code)
})

test('a check that a scope requires counts as CI, although `ci.ignore` names it', () => {
  const policy = { ci: { ignore: ['e2e'] }, scopes: [{ require: { checks: ['e2e'] } }] }
  expect(gate('ci', { policy, required: [], checks: run({ e2e: OK }) }).code).toBe('ci-passed')
})

test('the plan names the patterns whose checks must wake the pull request', () => {
  const policy = {
    ci: { required: ['test (*)'], if_present: ['web-*'] },
    scopes: [{ require: { checks: ['e2e'] } }],
  }
  expect(decided({ policy }).plan.checks.matter).toEqual(['test (*)', 'e2e', 'ci', 'web-*'])
})
