// Hides what differs between Miniflare 4, which is pinned, and Miniflare 5, which `npm run test:current` uses.
import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import * as miniflare from 'miniflare'

const { Miniflare, convertV4MiniflareOptions } = miniflare

export const CRON_PATH = `/cdn-cgi/${convertV4MiniflareOptions ? 'local' : 'handler'}/scheduled`

/** Takes Miniflare 4's options. `log` gets each line that the Worker prints. */
export function createMiniflare(options: miniflare.MiniflareOptions, log: (line: string) => void) {
  if (convertV4MiniflareOptions) {
    const handleStructuredLogs = ({ message }) => log(message)
    return new Miniflare(convertV4MiniflareOptions({ ...options, handleStructuredLogs }))
  }
  const handleRuntimeStdio = (...streams: Readable[]) => {
    for (const input of streams) createInterface({ input }).on('line', log)
  }
  return new Miniflare({ ...options, handleRuntimeStdio })
}
