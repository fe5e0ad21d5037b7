import { botNamed, REVIEWERS } from '../../../../reviewers/index.ts'
import { iso } from '../../../../text/words.ts'

type Named = { owner: string; name: string }

export function repoPath({ owner, name }: Named): string {
  return `/repos/${encodeURIComponent(owner)}/${encodeURIComponent(name)}`
}

export function pullPath(repo: Named, number: number): string {
  return `${repoPath(repo)}/pulls/${number}`
}

export function basePath(repo: Named, base: string): string {
  return `${repoPath(repo)}/bases/${encodeURIComponent(base)}`
}

/** Rounded to the nearest second, minute or hour, and told in at most two units. */
export function duration(seconds: number): string {
  if (seconds < 59.5) return `${Math.max(0, Math.round(seconds))} s`
  const minutes = Math.round(seconds / 60)
  if (minutes < 60) return `${minutes} min`
  const rest = (n: number, unit: string): string => (n > 0 ? ` ${n} ${unit}` : '')
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h${rest(minutes % 60, 'min')}`
  const hours = Math.round(seconds / 3600)
  return `${Math.floor(hours / 24)} days${rest(hours % 24, 'h')}`
}

/** A database's own message means nothing to a visitor, and is in the log. */
export function plainProblem(message: string): string {
  return /\b(D1_|SQLITE_)[A-Z]|no such (table|column)/.test(message)
    ? "Clearhead could not use its database. If this lasts, whoever runs it can find the cause at /health and in the Worker's log."
    : message
}

export function capital(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1)
}

/** "Codex" for `chatgpt-codex-connector[bot]`. */
export function nameOf(login: string): string {
  const bot = botNamed(login)
  return bot ? REVIEWERS[bot].title : login
}

export function digestPath(since: number): string {
  return `/digest?since=${iso(since)}`
}
