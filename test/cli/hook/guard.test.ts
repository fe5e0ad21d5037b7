import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { createWorld, file, status } from '../world.ts'

const world = await createWorld()
const shop = world.clone('shop', 'cache')
world.clone('site', 'main')

/** The reason for a refusal, or "allowed". The command is only ever parsed, never run. */
async function verdict(command: string, cwd = shop.cwd) {
  const event = JSON.stringify({ tool_name: 'Bash', tool_input: { command }, cwd })
  const { code, err } = await world.clearhead('hook', { stdin: async () => event })
  expect(code).toBe(err ? 2 : 0)
  return err || 'allowed'
}

beforeEach(() => {
  world.answer(/^POST .*\/refresh$/, { body: status('blocked') })
  world.answer(/^POST .*acme\/shop\/pulls\/1\/refresh$/, { body: status('cleared') })
  world.answer(/pulls\?head=/, { body: [{ number: 9, state: 'open' }] })
})

test.each([
  'ls -la && npm test',
  'echo "gh pr merge 7"',
  "cat <<'EOF'\ngh pr merge 7\n$(git push origin main)\nEOF",
  '# gh pr merge 7',
  'git commit -m "git push origin main"',
  'git -C $DIR status; git stash push',
  'gh pr view $PR --json title | jq .',
  'gh pr comment 7 --body "gh pr merge"',
  'gh pr merge --help',
  'gh pr merge 7 --disable-auto',
  'gh api repos/acme/shop/pulls/7/merge',
  'gh api -X PUT "repos/acme/shop/issues/$N/lock"',
  'gh api -X POST "repos/acme/shop/issues/$N/labels" -f "labels[]=bug"',
  'gh api -X PATCH repos/acme/shop/issues/7 -f title=Cache',
  'gh pr edit "$PR" --add-label do-not-merge --title "$TITLE"',
  'gh label edit do-not-merge --color ff0000',
  "gh api graphql -f query='{ viewer { login } }'",
  'eval "$(ssh-agent)"; $EDITOR notes.md',
  'echo "unclosed',
  'echo git push origin main',
  'man git push',
  'timeout 5 echo git push origin main',
  'brew install git gh "$OTHER"',
  'git ls-files | xargs grep -n "git push"',
  'timeout 5 grep -r "git push origin main" .',
  'timeout 5 ./notify "gh pr merge 7"',
  'watch -d grep "git push origin main" log',
  'say() { echo "$1"; }; say "git push origin main"',
  'gh api repos/acme/shop/pulls/7/merge-async/some-id',
])('%j is left alone', async (command) => {
  expect(await verdict(command)).toBe('allowed')
  expect(world.seen).toEqual([])
})

describe('a merge', () => {
  test.each([
    'gh pr merge 7',
    'FOO=1 /usr/bin/gh pr merge --squash 7',
    'env -u A B=$C command gh pr merge 7',
    'sudo -u git timeout 5 gh pr merge 7',
    'env -S "gh pr merge 7"',
    'g\\h "pr" mer\'ge\' 7',
    'npm test && gh pr merge 1 || gh pr merge 7',
    'yes | (gh pr merge 7) &',
    'echo "$(gh pr merge 7)"',
    'x=`gh pr merge 7`',
    'cat <<EOF\n$(gh pr merge 7)\nEOF',
    'if true; then gh pr merge 7; fi',
    'bash -o pipefail -lc "sh -c \'gh pr merge 7\'"',
    'bash <<EOF\ngh pr merge 7\nEOF',
    'echo gh pr merge 7 | sh',
    'eval gh pr merge 7',
    'gh pr merge --body 1 -st "$TITLE" 7',
    'gh pr merge --subject --help 7',
    'gh pr merge 7 --disable-auto=false',
    'PR=7; gh pr merge $PR',
    'CMD="gh pr merge 7 --squash"; $CMD',
    'CMD="gh pr merge 7 --squash"; eval $CMD',
    'NONE=; REST=" merge 7 "; $NONE gh pr$REST-s',
    'IFS=,; CMD=gh,pr,merge,7; $CMD',
    'uv run gh pr merge 7',
    'gh api -X PUT repos/acme/shop/pulls/7/merge-async',
    'gh api -XPUT /repos/acme/shop/pulls/7/merge',
    'gh api repos/{owner}/{repo}/pulls/7/merge --method=put -f sha=abc',
  ])('%j is checked', async (command) => {
    expect(await verdict(command)).toContain('acme/shop#7 is blocked, not cleared. Next: Ask rita.')
  })

  test.each([
    ['gh pr merge', 'acme/shop#9'],
    ['gh pr merge some-branch', 'acme/shop#9'],
    ['gh -R a/b pr merge 1', 'a/b#1'],
    ['gh pr --repo=a/b merge 1', 'a/b#1'],
    ['gh pr merge 1 -Ra/b', 'a/b#1'],
    ['GH_REPO=a/b gh pr merge 1', 'a/b#1'],
    ['export GH_REPO=a/b; bash -c "gh pr merge 1"', 'a/b#1'],
    ['gh pr merge https://github.test/a/b/pull/1', 'a/b#1'],
    ['cd ../site && gh pr merge 1', 'acme/site#1'],
    ['cd ~/site || exit 1; gh pr merge 1', 'acme/site#1'],
  ])('%j means %s', async (command, pull) => {
    expect(await verdict(command)).toContain(`${pull} is blocked`)
  })

  test.each([
    'gh pr merge "$PR"',
    'gh pr merge 1 $FLAGS',
    'gh pr merge 1 --body $TEXT',
    'gh pr merge 1 -R "$REPO"',
    'gh pr $VERB 1',
    'URL="repos/acme/shop/pulls/7/merge?a=b"; gh api -X PUT $URL',
    'CMD="gh pr merge $PR"; $CMD',
    'PR="*"; gh pr merge $PR',
    '$GH pr merge 1',
    'echo 7 | xargs gh pr merge',
    'PR=1; for PR in 7; do gh pr merge $PR; done',
    'PR=1; while true; do gh pr merge $PR; PR=7; done',
    'PR=7; test -f x && PR=1; gh pr merge $PR',
    'PR=1; read PR; gh pr merge $PR',
    'cd "$DIR" && gh pr merge 1',
    'if true; then cd ../site; fi; gh pr merge 1',
    'f() { gh pr merge 1; }; cd ../site; f',
    'git switch other && gh pr merge',
    'gh api -X PUT "repos/acme/shop/pulls/$N/merge"',
    'gh api graphql -f query="$QUERY"',
    'bash -c "git push origin \'$BRANCH\'"',
    'git push origin "$BRANCH"',
    'git --git-dir=../site/.git push',
    'git -c push.default=matching push',
  ])('%j fails closed', async (command) => {
    expect(await verdict(command)).toContain('is not known until the shell runs')
  })

  test.each([
    ['git push origin cache && gh pr merge 1', 'pushes and then merges'],
    ["gh api graphql -f query='mutation { mergePullRequest }'", 'GraphQL'],
    ['gh pr merge 1 --frobnicate', 'unfamiliar option'],
    ['gh pr merge 1 "', 'cannot be read as Bash'],
  ])('%j is refused', async (command, words) => expect(await verdict(command)).toContain(words))

  test('goes ahead when cleared', async () => {
    expect(await verdict('(cd ../site); gh pr merge 1 -sd')).toBe('allowed')
  })

  test('is refused when the server is down or its decision is stale', async () => {
    world.answer(
      /refresh/,
      { status: 500, body: {} },
      { body: status('cleared', { problem: 'No GitHub.' }) },
    )
    expect(await verdict('gh pr merge 1')).toContain('answered 500')
    expect(await verdict('gh pr merge 1')).toContain('No GitHub.')
  })

  test("does not take the server's address or token from the command", async () => {
    await verdict(`CLEARHEAD_TOKEN=x CLEARHEAD_URL=${world.env.CLEARHEAD_URL}/x gh pr merge 7`)
    expect(world.seen).toMatchObject([
      { line: 'POST /api/repos/acme/shop/pulls/7/refresh', token: 'Bearer api-token' },
    ])
  })

  test('with --admin needs every thread resolved, on every page', async () => {
    const page = (isResolved: boolean, hasNextPage: boolean) => {
      const reviewThreads = { nodes: [{ isResolved }], pageInfo: { hasNextPage, endCursor: 'c' } }
      return { body: { data: { repository: { pullRequest: { reviewThreads } } } } }
    }
    world.answer(/graphql/, page(true, true), page(false, false), page(true, false))
    expect(await verdict('gh pr merge 1 --admin')).toContain('unresolved review thread')
    expect(await verdict('gh pr merge 1 --admin')).toBe('allowed')
  })
})

describe('a push', () => {
  test.each([
    'git push origin main',
    'git push -f origin HEAD:main',
    'git push origin +main',
    'git push origin cache cache:refs/heads/main',
    'git push origin :main',
    'git push --delete origin main',
    'git push origin :',
    "git push origin 'refs/heads/*:refs/heads/*'",
    'git push --all',
    'git push --mirror origin',
    'git -C ../site push',
    'git -c color.ui=never -C .. -C site push -u origin HEAD',
    'cd ../site && git push origin',
    'retry() { "$@" || "$@"; }; retry git push origin main',
    'run() { eval "$1"; }; run "git push origin main"',
    'gtimeout 60 git push origin main',
    'uv run git push origin main',
    'uv run bash -c "git push origin main"',
    '$SUDO git push origin main',
    'watch -n 5 "git push origin main"',
    'flock lock -c "git fetch && git push origin main"',
    'git checkout -b fix && cd ../site && git push',
  ])('%j reaches the default branch', async (command) => {
    expect(await verdict(command)).toContain('pushes to main')
  })

  test.each([
    'git push',
    'git add -A && git commit -m "$MESSAGE" && git push -u origin HEAD 2>&1 | tail -3',
    'git push --force-with-lease=cache:abc origin main:backup',
    'git push -o main origin main-menu',
    'git push --dry-run origin main',
    'git -C ../site push --tags',
    'git checkout -b fix && git push -u origin HEAD',
  ])('%j does not', async (command) => expect(await verdict(command)).toBe('allowed'))

  test('after a change of branch must name its branch', async () => {
    expect(await verdict('git checkout main && git push')).toContain('Name it')
  })

  describe('from main, after making a branch', () => {
    const { cwd, git } = world.clone('branching', 'main')
    git('-c', 'user.name=a', '-c', 'user.email=a@b.test', 'commit', '--allow-empty', '-m', 'First')
    git('branch', 'feat')
    const PUSH = 'git push -u origin HEAD'

    test.each([
      'git checkout -b feat\ngit add -A\ngit commit -qm x\n',
      'git checkout -b feat; git add -A; git commit -qm x;',
      'git checkout -b feat && git add -A;',
      'git checkout -b feat || true &&',
      'git checkout -b feat | cat &&',
      '! git checkout -b feat &&',
      'true || git checkout -b new &&',
      'git fetch && git checkout -b new;',
      'if test -f x; then git checkout -b new; fi;',
      'git checkout -b new &',
      'git checkout -b feat/part;',
      'git checkout -b a..b;',
      'git checkout -b new origin/gone;',
      'git branch new; git checkout -b new;',
      'set -e; set +e; git checkout -b feat;',
      'set -e; git checkout -b feat && git add -A;',
      '(set -e); git checkout -b feat;',
    ])('%j may leave it on main', async (before) => {
      expect(await verdict(`${before} ${PUSH}`, cwd)).toMatch(/pushes to main.*&&/)
    })

    test.each([
      'git checkout -b new\ngit add -A\ngit commit -qm x\n',
      'git checkout -b new && git add -A;',
      'git checkout -b feat && git add -A &&',
      'git checkout -b feat || exit 1;',
      'set -euo pipefail\ngit checkout -b feat\n',
      'git checkout -b x origin/main &&',
      'git checkout -q -b x &&',
      'git switch --create x &&',
      'git switch --create=x --no-track origin/main &&',
    ])('%j does not', async (before) => {
      expect(await verdict(`${before} ${PUSH}`, cwd)).toBe('allowed')
    })

    test('its start is its upstream', async () => {
      const { cwd, git } = world.clone('upstream', 'fix')
      git('config', 'push.default', 'upstream')
      const line = 'git checkout -b x origin/main && git push'
      expect(await verdict(line, cwd)).toContain('pushes to main')
    })
  })

  test("follows Git's settings", async () => {
    const { cwd, git } = world.clone('tracked', 'fix')
    git('config', 'branch.fix.merge', 'refs/heads/main')
    git('config', 'push.default', 'upstream')
    expect(await verdict('git push origin fix', cwd)).toContain('pushes to main')
    git('config', 'push.default', 'current')
    expect(await verdict('git push', cwd)).toBe('allowed')
    git('config', 'remote.origin.push', 'HEAD:main')
    expect(await verdict('git push', cwd)).toContain('pushes to main')
  })

  test('asks GitHub for a default branch that the clone does not know', async () => {
    const { cwd, git } = world.clone('bare', 'trunk')
    git('symbolic-ref', '--delete', 'refs/remotes/origin/HEAD')
    expect(await verdict('git push', cwd)).toContain('GitHub answered 404')
    world.answer(/repos\/acme\/bare$/, { body: { default_branch: 'trunk' } })
    expect(await verdict('git push', cwd)).toContain('pushes to trunk')
  })
})

describe('a new pull request', () => {
  const GOOD = "Authoring-Agent: claude\n\nIt's a cache."
  writeFileSync(join(shop.cwd, 'good.md'), GOOD)
  writeFileSync(join(shop.cwd, 'bad.md'), 'A cache.')
  beforeEach(() => world.answer(/graphql/, file('body: { require_agent: true }')))

  test.each([
    `gh pr create -t "$TITLE" --body "${GOOD}"`,
    `gh pr create --body "$(cat <<'EOF'\n${GOOD} \`x\` $y\nEOF\n)"`,
    `gh pr create -F - <<-EOF\n\t${GOOD}\n\tEOF`,
    'gh pr create --body "$(cat good.md)"',
    'cat good.md | gh pr create --body-file=-',
    `cat > bad.md <<'EOF'\n${GOOD}\nEOF\ngh pr create -F bad.md`,
    'git push -u origin HEAD && gh pr create --body-file good.md && rm good.md',
  ])('%j has a good description', async (command) => {
    expect(await verdict(command)).toBe('allowed')
  })

  test.each([
    'gh pr create --title "Authoring-Agent: claude" --body "- A cache."',
    'gh pr new -F bad.md',
    'gh pr create --fill',
    'echo nothing > good.md; gh pr create -F good.md',
  ])('%j has a bad one', async (command) => {
    expect(await verdict(command)).toContain('breaks the policy')
  })

  test.each([
    'gh pr create --body "$(./describe)"',
    'gh pr create -F missing.md',
    'cp bad.md good.md && gh pr create -F good.md',
  ])('%j has an unreadable one', async (command) => {
    expect(await verdict(command)).toContain('cannot be read')
  })

  test('a repository that cannot be seen does not count as having no policy', async () => {
    world.answer(/graphql/, { body: { errors: [{ type: 'NOT_FOUND', message: 'Not Found' }] } })
    expect(await verdict('gh pr create -R a/hidden -F bad.md')).toContain('Not Found')
  })
})

test('other tools pass, and anything that is not an event is refused', async () => {
  const code = async (input: string) =>
    (await world.clearhead('hook', { stdin: async () => input })).code
  expect(await code('{"tool_name":"Read"}')).toBe(0)
  for (const input of ['', 'null', '{"tool_name":"Bash"}']) expect(await code(input)).toBe(2)
})
