import { count } from '../../../text/words.ts'
import { type Group, MAX_REPOS, type RepoLine } from '../open-pulls.ts'
import { repoPath } from './shared/format.ts'
import { Badge, Empty, Notice, Rows, Section, STATE_LOOKS } from './shared/parts.tsx'
import { PullList } from './shared/pull-list.tsx'

interface Props {
  repos: RepoLine[]
  groups: Group[]
  /** Clearhead knows more repositories than one page can check. */
  cut: boolean
  now: number
}

export function NeedsYou({ repos, groups, cut, now }: Props) {
  const escalated = groups.find(({ state }) => state === 'escalated')?.total ?? 0
  return (
    <>
      <header class="masthead">
        <h1>Needs you</h1>
        <p class="muted">
          {escalated > 0
            ? `${count(escalated, 'pull request')} for an owner to decide, oldest first.`
            : 'Nothing is waiting for an owner.'}
        </p>
      </header>
      {cut && (
        <Notice look={['warn', 'alert']}>
          This page covers the {MAX_REPOS} busiest repositories. Reach any other at
          /repos/OWNER/NAME.
        </Notice>
      )}
      {repos.length === 0 ? (
        <Empty>
          The App is not installed on any repository that you can read. Install it on GitHub, and
          the repository appears here.
        </Empty>
      ) : (
        <div class="columns">
          <div>
            {groups.every(({ total }) => total === 0) && (
              <Section title="Pull requests">
                <Empty>None is open. Each new one appears here, with what holds it.</Empty>
              </Section>
            )}
            <PullList groups={groups} now={now} />
          </div>
          <Section title="Repositories">
            <Rows
              shown={12}
              items={repos.map((repo) => (
                <li class="line">
                  <a href={repoPath(repo)}>
                    {repo.owner}/{repo.name}
                  </a>
                  <span class="muted small">
                    {repo.escalated > 0 && (
                      <Badge look={STATE_LOOKS.escalated}>
                        {repo.escalated}
                        <span class="unseen"> escalated,</span>
                      </Badge>
                    )}{' '}
                    {repo.open} open
                  </span>
                </li>
              ))}
            />
          </Section>
        </div>
      )}
    </>
  )
}
