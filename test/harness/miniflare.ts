// Hides what differs between Miniflare 4, which is pinned, and Miniflare 5, which `npm run test:current` uses.
import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import * as miniflare from 'miniflare'

const { Miniflare, convertV4MiniflareOptions } = miniflare

export const CRON_PATH = `/cdn-cgi/${convertV4MiniflareOptions ? 'local' : 'handler'}/scheduled`

type Log = (line: string) => void

function withLog(options: miniflare.MiniflareOptions, log: Log) {
  if (convertV4MiniflareOptions) {
    const handleStructuredLogs = ({ message }) => log(message)
    return convertV4MiniflareOptions({ ...options, handleStructuredLogs })
  }
  const handleRuntimeStdio = (...streams: Readable[]) => {
    for (const input of streams) createInterface({ input }).on('line', log)
  }
  return { ...options, handleRuntimeStdio }
}

/** Takes Miniflare 4's options. `log` gets each line that the Worker prints. */
export function createMiniflare(options: miniflare.MiniflareOptions, log: Log) {
  return new Miniflare(withLog(options, log))
}

export function reload(
  running: miniflare.Miniflare,
  options: miniflare.MiniflareOptions,
  log: Log,
) {
  return running.setOptions(withLog(options, log))
}
