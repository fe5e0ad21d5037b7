import { botNamed, REVIEWERS } from '../../../../reviewers/index.ts'

type Named = { owner: string; name: string }

export function repoPath({ owner, name }: Named): string {
  return `/repos/${encodeURIComponent(owner)}/${encodeURIComponent(name)}`
}

export function pullPath(repo: Named, number: number): string {
  return `${repoPath(repo)}/pulls/${number}`
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${Math.max(0, Math.round(seconds))} s`
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)} h`
  return `${Math.floor(seconds / 86_400)} days`
}

export function capital(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1)
}

/** "Codex" for `chatgpt-codex-connector[bot]`. */
export function nameOf(login: string): string {
  const bot = botNamed(login)
  return bot ? REVIEWERS[bot].title : login
}
